// /proc/self/cgroup names the process's group in each hierarchy, and /proc/self/mountinfo says
// where that hierarchy's folders are. See the manual pages cgroups(7) and proc(5).
#include "base/cgroup.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace ringmill {
namespace {

std::vector<std::string> lines_of(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

// Removes the text up to the first separator, and the separator. Returns that text.
std::string_view take_field(std::string_view& text, std::string_view separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + separator.size(), text.size()));
  return field;
}

bool lists(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    if (take_field(list, ",") == name) return true;
  }
  return false;
}

// mountinfo writes a space, a tab, a newline or a backslash as a backslash and three octal digits.
std::string unescaped(std::string_view text) {
  std::string path(take_field(text, "\\"));
  while (text.size() >= 3) {
    path += static_cast<char>((text[0] - '0') * 64 + (text[1] - '0') * 8 + (text[2] - '0'));
    text.remove_prefix(3);
    path += take_field(text, "\\");
  }
  return path;
}

// Word `index` of a file's first line, if it is a positive number. "max" and -1 mean no limit.
std::optional<uint64_t> number_in(const std::string& path, int index = 0) {
  const std::vector<std::string> lines = lines_of(path);
  std::string_view rest = lines.empty() ? std::string_view() : lines[0], word;
  for (int i = 0; i <= index; ++i) word = take_field(rest, " ");
  uint64_t number = 0;
  const char *begin = std::to_address(word.begin()), *end = begin + word.size();
  if (std::from_chars(begin, end, number).ptr != end || number == 0) return std::nullopt;
  return number;
}

void limit_cores(CgroupLimits& limits, std::optional<uint64_t> quota,
                 std::optional<uint64_t> period) {
  if (quota && period) limits.cores = std::min(limits.cores, (*quota - 1) / *period + 1);
}

void limit_memory(CgroupLimits& limits, std::optional<uint64_t> bytes) {
  if (bytes) limits.memory = std::min(limits.memory, *bytes);
}

// A hierarchy that can limit the process, and how to read the limits of one of its groups.
struct Hierarchy {
  std::string_view file_system;
  std::string_view controller;  // empty for v2, whose one hierarchy has them all
  void (*read)(CgroupLimits& limits, const std::string& folder);
};

constexpr Hierarchy kHierarchies[] = {
    {"cgroup2", "",
     [](CgroupLimits& limits, const std::string& folder) {
       limit_cores(limits, number_in(folder + "/cpu.max"), number_in(folder + "/cpu.max", 1));
       limit_memory(limits, number_in(folder + "/memory.max"));
     }},
    {"cgroup", "cpu",
     [](CgroupLimits& limits, const std::string& folder) {
       limit_cores(limits, number_in(folder + "/cpu.cfs_quota_us"),
                   number_in(folder + "/cpu.cfs_period_us"));
     }},
    {"cgroup", "memory", [](CgroupLimits& limits, const std::string& folder) {
       limit_memory(limits, number_in(folder + "/memory.limit_in_bytes"));
     }}};

// The process's group in a hierarchy, from lines of the form "number:controllers:path".
std::optional<std::string_view> group_in(const Hierarchy& hierarchy,
                                         const std::vector<std::string>& groups) {
  for (std::string_view line : groups) {
    take_field(line, ":");
    const std::string_view controllers = take_field(line, ":");
    if (controllers == hierarchy.controller || lists(controllers, hierarchy.controller))
      return line;
  }
  return std::nullopt;
}

// A line of mountinfo: "id parent device root mount-point options... - type source super-options".
struct Mount {
  explicit Mount(std::string_view line) {
    std::string_view before = take_field(line, " - ");
    for (int i = 0; i < 3; ++i) take_field(before, " ");
    top_group = take_field(before, " ");
    folder = take_field(before, " ");
    file_system = take_field(line, " ");
    take_field(line, " ");
    options = line;
  }

  bool shows(const Hierarchy& hierarchy) const {
    return file_system == hierarchy.file_system &&
           (hierarchy.controller.empty() || lists(options, hierarchy.controller));
  }

  // A group's folder, relative to the mount's: empty, or else starting with a slash. A container
  // often has only its own group mounted. There is no folder for a group outside the mount.
  std::optional<std::string> path_of(std::string_view group) const {
    const std::string top = top_group == "/" ? "" : unescaped(top_group);
    const std::string path = group == "/" ? "" : std::string(group);
    if (!group.starts_with('/') || !(path + "/").starts_with(top + "/")) return std::nullopt;
    std::string below = path.substr(top.size());
    if ((below + "/").starts_with("/../")) return std::nullopt;
    return below;
  }

  std::string_view top_group, folder, file_system, options;
};

}  // namespace

CgroupLimits read_cgroup_limits(const std::string& root) {
  CgroupLimits limits;
  const std::vector<std::string> groups = lines_of(root + "/proc/self/cgroup");
  for (const std::string& line : lines_of(root + "/proc/self/mountinfo")) {
    const Mount mount(line);
    for (const Hierarchy& hierarchy : kHierarchies) {
      const auto group = mount.shows(hierarchy) ? group_in(hierarchy, groups) : std::nullopt;
      std::optional<std::string> path = group ? mount.path_of(*group) : std::nullopt;
      // An ancestor's limit binds every group below it.
      for (; path; path->resize(path->rfind('/'))) {
        hierarchy.read(limits, root + unescaped(mount.folder) + *path);
        if (path->empty()) break;
      }
    }
  }
  return limits;
}

}  // namespace ringmill
