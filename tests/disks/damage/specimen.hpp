// The data directory that is damaged again and again, and what its node says while it is whole.
#pragma once

#include "tests/disks/kit/files.hpp"
#include "tests/disks/kit/vault.hpp"

namespace tenure::testing {

struct Question {
  std::string op;
  Map fields;
  Value right;
};

class Specimen {
 public:
  // Plays on a single node over several runs, each of which ends with a clean stop.
  Specimen();

  Cluster& cluster() { return cluster_; }
  Path data() const { return cluster_.data("a"); }
  // Kills the node, and gives it a fresh copy of the directory.
  void renew();

  // The reads change no row. They come before the writes.
  const std::vector<Question>& reads() const { return reads_; }
  const std::vector<Question>& writes() const { return writes_; }
  const std::vector<storage::StateRow>& rows() const { return rows_; }

  // All at once, of the running node. The replies are in the order of the questions.
  std::vector<Result<Value>> ask(const std::vector<Question>& questions) const;

 private:
  void play(int run);
  void learn_answers();

  Cluster cluster_;
  TempDir whole_;
  std::vector<Question> reads_;
  std::vector<Question> writes_;
  std::vector<storage::StateRow> rows_;
};

}  // namespace tenure::testing
