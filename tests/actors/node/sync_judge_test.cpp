#include "actors/node/disk/sync_judge.hpp"

#include "tests/support/printing.hpp"

namespace tenure::actors {
namespace {

struct JudgedDisk {
  // Syncs of that length, with a verdict after each, or each half second.
  bool is_slow_after(Millis span, Millis sync, const std::vector<std::uint64_t>& peers) {
    for (const Millis end = now + span; now < end; now += std::max(sync, Millis{500})) {
      judge.note_sync(sync);
      judge.judge(now, peers, {});
    }
    return judge.is_slow();
  }

  SyncJudge judge;
  Millis now{0};
};

}  // namespace

TEST_CASE_METHOD(
    JudgedDisk,
    "a disk is slow once it stays far behind enough peers and until it keeps up again") {
  CHECK_FALSE(is_slow_after(Millis{1800}, Millis{900}, {1, 2}));
  CHECK(is_slow_after(Millis{1800}, Millis{900}, {1, 2}));
  CHECK(judge.sync_ms() == 900);
  CHECK(is_slow_after(Millis{60000}, Millis{40}, {1, 2}));
  CHECK(is_slow_after(Millis{4000}, Millis{1}, {1, 2}));
  CHECK_FALSE(is_slow_after(Millis{2000}, Millis{1}, {1, 2}));
}

TEST_CASE_METHOD(
    JudgedDisk,
    "a disk is not slow for hiccups or among slow peers or while players would not notice") {
  for (int i = 0; i < 10; ++i) {
    CHECK_FALSE(is_slow_after(Millis{6000}, Millis{3000}, {1, 1}));
    CHECK_FALSE(is_slow_after(Millis{500}, Millis{1}, {1, 1}));
  }
  CHECK_FALSE(is_slow_after(Millis{60000}, Millis{900}, {800, 700}));
  CHECK_FALSE(is_slow_after(Millis{60000}, Millis{900}, {1, 700}));
  CHECK_FALSE(is_slow_after(Millis{60000}, Millis{30}, {0, 0}));
}

}  // namespace tenure::actors
