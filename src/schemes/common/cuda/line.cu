#include "schemes/common/line_steps.hpp"

namespace ringmill::cuda::lines {
namespace {

template <class Texts>
struct Sponges {
  RINGMILL_DEVICE void operator()(uint32_t number, uint8_t* /*desk*/) const {
    sponges::hash(texts, number);
  }

  Texts texts;
};

Appetite measure(Line::Program program, const Recipe& recipe, Operation operation, const Job& job) {
  uint8_t nowhere[1];
  return Line::work(program, recipe, operation, job, {nowhere, nowhere}, {});
}

}  // namespace

void Floor::hash(uint32_t count, const Hash& hash) const {
  run<1>(count * hash.tag.sponges(), 0, Sponges<Hash>{hash}, 1);
}

void Floor::hash(uint32_t count, const Message& message) const {
  run<1>(count, 0, Sponges<Message>{message}, 1);
}

// No job takes more than one with raw keys of both forms, whole keys to write and no coins.
size_t workspace_size(Line::Program program, const Recipe& recipe, Operation operation,
                      uint64_t count) {
  const uint64_t no_offsets[1] = {};
  Job job;
  job.count = count;
  job.columns[kKeys].offsets = no_offsets;
  job.columns[kOutput].present = true;
  const Appetite each = measure(program, recipe, operation, job);
  return each.crews + std::min(round_up(count, Floor::kPair) * (each.open + each.secret),
                               block::kMaxWorkspace - each.crews / 2);
}

void launch(Line::Program program, const Recipe& recipe, Operation operation, const Job& job,
            gpu::Queue queue) {
  const Appetite each = measure(program, recipe, operation, job);
  const uint64_t room = workspace_size(program, recipe, operation, job.count) - each.crews;
  const uint64_t trays =
      ceil_div(job.count, room / (each.open + each.secret) / Floor::kPair * Floor::kPair);
  const auto capacity = static_cast<uint32_t>(round_up(ceil_div(job.count, trays), Floor::kPair));
  Tray tray = {.open = queue.workspace + each.crews,
               .secret = queue.workspace + each.crews + size_t{capacity} * each.open,
               .capacity = capacity,
               .first_failed = queue.first_failed,
               .crews = queue.workspace};
  for (; tray.first < job.count; tray.first += capacity) {
    tray.count = std::min<uint64_t>(capacity, job.count - tray.first);
    Line::work(program, recipe, operation, job, tray, {queue.stream});
  }
  gpu::fill(tray.secret, 0, size_t{capacity} * each.secret, queue.stream);
}

}  // namespace ringmill::cuda::lines
