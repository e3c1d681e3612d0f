#include "storage/replication/copy.hpp"

#include "storage/replication/mutation.hpp"
#include "wire/text.hpp"

namespace tenure::replication {

void Copy::receive(const NodeName& owner, Append append) {
  owner_ = owner;
  wanted_at_ = std::max(wanted_at_, append.wanted_at);
  attempt_ = std::max(attempt_, append.attempt);
  if (!log_->has(append.previous)) {
    // On a conflict, only the committed part is sure to match.
    const Index last = log_->last().index;
    const Index hint = append.previous.index > last ? last : log_->commit();
    log_->send(owner, Reject{append.attempt, append.previous.index, hint, last == 0});
    return;
  }
  matched_ = std::max(matched_, append.previous.index + append.entries.size());
  round_ = std::max(round_, append.round);
  adopt(std::move(append.entries));
  if (mutated(Mutation::ack_log_length)) matched_ = log_->last().index;
  log_->commit_to(std::min(matched_, append.commit));

  const Environment& env = log_->env();
  if (!proof_ && append.boot == env.boot) proof_ = append.last;
  if (proof_ && matched_ >= *proof_) *current_ = true;
  acknowledge();
}

void Copy::acknowledge() {
  const Environment& env = log_->env();
  acknowledged_at_ = env.now;
  answer(mutated(Mutation::ack_before_sync) ? 0 : log_->ticket(),
         Ack{env.self.store, env.boot, matched_, round_, *current_, wanted_at_, attempt_,
             log_->is_damaged()});
}

void Copy::adopt(std::vector<Entry> entries) {
  const auto first_new =
      std::ranges::find_if(entries, [&](const Entry& entry) { return !log_->has(entry.position); });
  entries.erase(entries.begin(), first_new);
  if (entries.empty()) return;
  transfer_.reset();
  log_->append(std::move(entries));
}

// An owner that has given up on a refill may count on this copy again, but only after an Ack that
// names a later attempt. So a piece that comes late erases nothing.
bool Copy::may_erase_for(const SnapshotPiece& piece, bool has_position) const {
  if (piece.number != 0 || (transfer_ && piece.attempt <= transfer_->attempt)) return false;
  if (log_->last().index == 0) return !has_position;
  if (!piece.checked) return false;
  return !has_position ||
         (log_->is_damaged() && piece.replaces == log_->env().boot && piece.attempt >= attempt_);
}

void Copy::receive(const NodeName& owner, const SnapshotPiece& piece) {
  owner_ = owner;
  wanted_at_ = std::max(wanted_at_, piece.wanted_at);
  const bool has_position = log_->has(piece.position);
  if (may_erase_for(piece, has_position)) {
    transfer_ = Transfer{piece.attempt};
    matched_ = 0;
    proof_.reset();
    *current_ = false;
    answers_.clear();
    acknowledged_at_.reset();
    log_->begin_snapshot();
  } else if (has_position) {
    return answer(log_->ticket(), SnapshotAck{piece.attempt, piece.number, true});
  }
  if (!transfer_ || piece.attempt != transfer_->attempt || piece.number != transfer_->next_piece ||
      piece.checksum != chained_hash(transfer_->checksum, *piece.rows)) {
    return;
  }
  ++transfer_->next_piece;
  transfer_->checksum = piece.checksum;
  const Ticket written = log_->write_rows(piece.rows);
  if (piece.last) {
    log_->end_snapshot(piece.position);
    transfer_.reset();
  }
  answer(std::max(written, log_->ticket()), SnapshotAck{piece.attempt, piece.number, piece.last});
}

void Copy::receive(const NodeName& owner, Probe /*probe*/) {
  owner_ = owner;
  answer(log_->ticket(), ProbeReply{log_->env().self.store, log_->last()});
}

// An answer replaces one of its kind that waits for the same write, so that an owner's retries
// pile up nothing behind a stalled disk.
void Copy::answer(Ticket after, Message::Body body) {
  if (!answers_.empty() && answers_.back().after == after &&
      answers_.back().body.index() == body.index()) {
    answers_.pop_back();
  }
  answers_.push_back({after, std::move(body)});
}

void Copy::advance() {
  const Environment& env = log_->env();
  if (log_->is_damaged() && acknowledged_at_ &&
      env.now - *acknowledged_at_ >= env.settings.retry_after) {
    acknowledge();
  }
  const auto is_ready = [&] { return !answers_.empty() && answers_.front().after <= env.done; };
  while (is_ready()) {
    Message::Body body = std::move(answers_.front().body);
    answers_.pop_front();
    const bool outdated = is_ready() && answers_.front().body.index() == body.index();
    if (!outdated) log_->send(owner_, std::move(body));
  }
}

}  // namespace tenure::replication
