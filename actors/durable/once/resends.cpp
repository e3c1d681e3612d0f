#include "actors/durable/once/resends.hpp"

#include <algorithm>

#include "actors/protocol/stream_position.hpp"

namespace tenure::actors {

// A new run of a node replaces the one before: that process has ended, and a link delivers nothing
// from it once the new one has linked.
Streams::Stream& Streams::open(const StreamId& id) {
  for (Stream& stream : streams_) {
    if (stream.record.id.node != id.node) continue;
    if (stream.record.id.run != id.run) stream = {{id}};
    return stream;
  }
  return streams_.emplace_back(Stream{{id}});
}

void Streams::Stream::remember(Remembered remembered) {
  bytes += weight_of(remembered.answer);
  record.answers.push_back(std::move(remembered));
}

std::size_t Streams::bytes() const {
  std::size_t total = 0;
  for (const Stream& stream : streams_) total += stream.bytes;
  return total;
}

void Streams::Stream::raise_floor(std::uint64_t floor) {
  if (floor <= record.floor) return;
  record.floor = floor;
  record.last = std::max(record.last, floor - 1);
  auto kept = record.answers.begin();
  for (; kept != record.answers.end() && kept->number < floor; ++kept) {
    bytes -= weight_of(kept->answer);
  }
  record.answers.erase(record.answers.begin(), kept);
}

Streams::Place Streams::place(const Request& request) {
  Stream& stream = open(request.stream);
  stream.raise_floor(request.floor);
  if (request.number <= stream.record.last) return Place::repeat;
  const bool follows = request.after <= stream.record.last;
  return follows && stream.bytes < max_stream_bytes ? Place::next : Place::early;
}

const Answer* Streams::answer_to(const Request& request) {
  const std::vector<Remembered>& answers = open(request.stream).record.answers;
  const auto found = std::ranges::lower_bound(answers, request.number, {}, &Remembered::number);
  return found != answers.end() && found->number == request.number ? &found->answer : nullptr;
}

void Streams::handled(const Request& request, const Answer& answer) {
  Stream& stream = open(request.stream);
  stream.record.last = request.number;
  if (!request.call->writes) return;
  // A client's own stream has the answer already.
  const Result<std::optional<StreamPlace>> place = stream_place_of(request.call->input);
  if (!place || !*place) stream.remember({request.number, answer});
}

std::vector<StreamRecord> Streams::take_records(bool everything) {
  std::vector<StreamRecord> records;
  for (auto& [record, recorded, bytes] : streams_) {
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
    Stream& stream = open(update.id);
    stream.raise_floor(update.floor);
    for (Remembered& remembered : update.answers) stream.remember(std::move(remembered));
    stream.recorded = stream.record.last = update.last;
  }
}

}  // namespace tenure::actors
