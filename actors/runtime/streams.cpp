#include "actors/runtime/streams.hpp"

#include <algorithm>

namespace tenure::actors {

// A new run of a node replaces the one before: that process has ended, and a link delivers nothing
// from it once the new one has linked.
Streams::Stream& Streams::open(const StreamId& id) {
  for (Stream& stream : streams_) {
    if (stream.record.id.node != id.node) continue;
    if (stream.record.id.run != id.run) {
      raise_floor(stream.record, stream.record.last + 1);
      stream = {{id}};
    }
    return stream;
  }
  return streams_.emplace_back(Stream{{id}});
}

void Streams::raise_floor(StreamRecord& record, std::uint64_t floor) {
  if (floor <= record.floor) return;
  record.floor = floor;
  record.last = std::max(record.last, floor - 1);
  auto kept = record.answers.begin();
  for (; kept != record.answers.end() && kept->number < floor; ++kept) {
    bytes_ -= weight_of(kept->answer);
  }
  record.answers.erase(record.answers.begin(), kept);
}

Streams::Place Streams::place(const Request& request) {
  StreamRecord& record = open(request.stream).record;
  raise_floor(record, request.floor);
  if (request.number <= record.last) return Place::repeat;
  return request.after <= record.last ? Place::next : Place::after_gap;
}

const Answer* Streams::answer_to(const Request& request) {
  const std::vector<Remembered>& answers = open(request.stream).record.answers;
  const auto found = std::ranges::lower_bound(answers, request.number, {}, &Remembered::number);
  return found != answers.end() && found->number == request.number ? &found->answer : nullptr;
}

void Streams::handled(const Request& request, const Answer& answer) {
  StreamRecord& record = open(request.stream).record;
  record.last = request.number;
  if (!request.call->writes) return;
  record.answers.push_back({request.number, answer});
  bytes_ += weight_of(answer);
}

std::vector<StreamRecord> Streams::take_records(bool everything) {
  std::vector<StreamRecord> records;
  for (auto& [record, recorded] : streams_) {
    if (!everything && recorded == record.last) continue;
    const auto first = std::ranges::upper_bound(record.answers, everything ? 0 : recorded, {},
                                                &Remembered::number);
    records.push_back({record.id, record.last, record.floor, {first, record.answers.end()}});
    recorded = record.last;
  }
  return records;
}

void Streams::fold(std::vector<StreamRecord> records) {
  for (StreamRecord& update : records) {
    auto& [record, recorded] = open(update.id);
    raise_floor(record, update.floor);
    for (Remembered& remembered : update.answers) {
      bytes_ += weight_of(remembered.answer);
      record.answers.push_back(std::move(remembered));
    }
    recorded = record.last = update.last;
  }
}

}  // namespace tenure::actors
