// Lists of key objects as batch arguments.
//
// A batch takes one table, and only a table keeps its keys' expanded forms and their copies on a
// GPU. So key objects that come in a list together form a group, which has a table of its members.
// A later list of those objects, or of some of them in any order, becomes an index into that table.
//
// The GIL guards the groups, and nothing here releases it while it reads a list or changes a group.
#include <algorithm>
#include <numeric>

#include "imports.hpp"
#include "keys.hpp"
#include "list_rows.hpp"

struct KeyGroup {
  std::vector<Keys*> members;  // null for one that has left
  size_t size = 0;             // the members that have not
  nb::object table;            // of the first `table_size` members
  size_t table_size = 0;
  uint64_t misses = 0;  // the items of the lists that the table has failed to cover
};

namespace {

// Freeing a table releases the GIL. So the tables that groups drop are kept until the work is done.
using DroppedTables = std::vector<nb::object>;

nb::object drop_table(KeyGroup& group) {
  group.table_size = 0;
  return std::move(group.table);
}

// Takes a key out of its group, and returns the group's table if that must now be freed. No copy of
// a secret key may outlive the key, and a few public keys should not keep a large table alive.
nb::object leave_group(Keys& key) {
  const std::shared_ptr<KeyGroup> group = std::move(key.group);
  if (!group) return {};
  group->members[key.number] = nullptr;
  --group->size;
  const bool has_copy = key.is_secret && key.number < group->table_size;
  const bool is_mostly_unused = 2 * group->size < group->table_size || group->size == 0;
  return has_copy || is_mostly_unused ? drop_table(*group) : nb::object();
}

// The handles of a list's items. It is empty unless the argument is a list of key objects only.
std::vector<Keys*> handles_of(const Rows& rows, nb::handle type, const Scheme& scheme) {
  const auto* list = dynamic_cast<const ListRows*>(&rows);
  std::vector<Keys*> keys;
  if (list == nullptr) return keys;
  const Objects items = list->items();
  for (size_t i = 0; i < items.size(); ++i) {
    PyObject* item = items[i];
    const nb::handle key = item != nullptr ? handle_of(item, type, scheme) : nb::handle();
    if (!key.is_valid()) return {};
    if (keys.empty()) keys.reserve(items.size());
    keys.push_back(nb::inst_ptr<Keys>(key));
  }
  return keys;
}

// A new table of the keys, in their order.
nb::object join(const std::vector<Keys*>& keys) {
  std::vector<const ringmill_keys*> parts(keys.size());
  std::ranges::transform(keys, parts.begin(), &Keys::get);
  ringmill_keys* table = nullptr;
  check(ringmill_keys_join(&table, parts.data(), parts.size()));
  return nb::cast(Keys(table, keys[0]->algorithm, keys[0]->is_secret));
}

// Moves the keys to the largest group that any of them is in, or to a new one, and returns it.
KeyGroup& gather(const std::vector<Keys*>& keys, DroppedTables& dropped) {
  const auto size_of_group = [](const Keys* key) { return key->group ? key->group->size : 0; };
  std::shared_ptr<KeyGroup> group = std::ranges::max(keys, {}, size_of_group)->group;
  if (!group) group = std::make_shared<KeyGroup>();
  for (Keys* key : keys) {
    if (key->group == group) continue;
    if (nb::object table = leave_group(*key); table.is_valid()) dropped.push_back(std::move(table));
    group->members.push_back(key);
    key->group = group, key->number = static_cast<uint32_t>(group->members.size() - 1);
    ++group->size;
  }
  return *group;
}

// The table of the keys' group, if it has them all. It is made anew only after misses in proportion
// to its size, so that short lists cannot cause a large table to be copied again and again.
nb::object table_of_group(const std::vector<Keys*>& keys, DroppedTables& dropped) {
  constexpr uint64_t kMembersForEachMiss = 4;
  const KeyGroup* first = keys[0]->group.get();
  const auto is_covered = [&](const Keys* key) {
    return key->group.get() == first && key->number < first->table_size;
  };
  if (first != nullptr && std::ranges::all_of(keys, is_covered)) return first->table;

  KeyGroup& group = gather(keys, dropped);
  group.misses += keys.size();
  if (group.misses * kMembersForEachMiss < group.size) return {};
  dropped.push_back(drop_table(group));
  std::erase(group.members, nullptr);
  for (uint32_t number = 0; Keys * member : group.members) member->number = number++;
  group.table = join(group.members);
  group.table_size = group.size, group.misses = 0;
  return group.table;
}

// A list whose items are all one key. It tells the number of items, and needs no index.
struct RepeatedKey final : Rows {
  using Rows::Rows;
  void open_window(uint64_t /*start*/, uint64_t /*stop*/) override {}
  bool overlaps(const Layout& /*out*/) const override { return false; }
};

// For a list of key objects, a table and each item's index in it. For other arguments, None.
nb::object index_keys(const Scheme& scheme, const Rows& rows, nb::handle type) {
  const std::vector<Keys*> keys = handles_of(rows, type, scheme);
  if (keys.empty()) return nb::none();
  if (std::ranges::all_of(keys, [&](const Keys* key) { return key == keys[0]; })) {
    const nb::object key = nb::find(keys[0]);
    return nb::make_tuple(key, make_rows<RepeatedKey>(rows.name, keys.size(), std::nullopt));
  }
  DroppedTables dropped;
  Layout index = Layout::allocate({std::ssize(keys)}, {'u', 4}, std::nullopt, Contents::kPublic);
  const std::span numbers(reinterpret_cast<uint32_t*>(index.address), keys.size());
  const bool is_reusable = !keys[0]->is_secret || keys[0]->algorithm->single_use == 0;
  nb::object table = is_reusable ? table_of_group(keys, dropped) : nb::object();
  if (table.is_valid()) {
    std::ranges::transform(keys, numbers.begin(), &Keys::number);
  } else {
    table = join(keys);
    std::iota(numbers.begin(), numbers.end(), 0);
  }
  return nb::make_tuple(table, make_rows<ArrayRows>(rows.name, std::move(index)));
}

}  // namespace

Keys::~Keys() { leave_group(*this); }

nb::handle handle_of(nb::handle item, nb::handle type, const Scheme& scheme) {
  static const nb::handle attribute = interned("_keys"), keys_type = nb::type<Keys>();
  if (!item.type().is(type)) return {};
  const nb::object handle = nb::getattr(item, attribute);
  const bool fits = handle.type().is(keys_type) && nb::inst_ptr<Keys>(handle)->algorithm ==
                                                       ringmill_scheme_algorithm(scheme.get());
  return fits ? handle.ptr() : nullptr;  // the item keeps it alive
}

void bind_key_lists(nb::module_& m, nb::class_<Scheme>& scheme) {
  const nb::class_<RepeatedKey, Rows> repeated_key(m, "RepeatedKey");
  scheme.def("index_keys", index_keys)
      .def("join_keys", [](const Scheme& self, const Rows& rows, nb::handle type) {
        const std::vector<Keys*> keys = handles_of(rows, type, self);
        return keys.empty() ? nb::none() : join(keys);
      });
}
