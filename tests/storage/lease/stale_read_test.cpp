#include <poll.h>
#include <sys/socket.h>
#include <list>

#include "storage/lease/etcd/etcd_loop.hpp"
#include "storage/lease/etcd/keyspace.hpp"
#include "storage/lease/managed/ports.hpp"
#include "tests/storage/lease/etcd_fixture.hpp"
#include "tests/support/printing.hpp"

namespace tenure::lease::fixture {
namespace {

// Stands before a real member, as one whose reads are stale: it answers them as of a past
// revision. Watches get no answer.
class StaleMember {
 public:
  explicit StaleMember(const Etcd& etcd) : etcd_(&etcd) {}

  config::Config config() const {
    config::Config config = etcd_->config;
    config.etcd = {.endpoints = {"http://" + address_.to_string()}};
    return config;
  }

  // 0 is the present.
  std::atomic<std::uint64_t> read_revision = 0;
  // Of transactions, whose reads are old only if etcd has truly gone back.
  std::atomic<std::uint64_t> log_revision = 0;
  std::atomic<int> stale_reads = 0;

 private:
  void serve(const std::stop_token& stop) {
    std::list<process::Descriptor> watches;
    while (!stop.stop_requested()) {
      pollfd wanted{listener_.get(), POLLIN};
      if (poll(&wanted, 1, 20) <= 0) continue;
      process::Descriptor client(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      std::string text;
      Result<Value> request = Error{};
      for (char byte = 0; !request && recv(client.get(), &byte, 1, 0) == 1;) {
        text += byte;
        if (byte == '}') request = from_json(text.substr(text.find('{')));
      }
      if (!request) continue;
      const std::string path = text.substr(5, text.find(' ', 5) - 5);
      if (path == "/v3/watch") {
        watches.push_back(std::move(client));
        continue;
      }
      const Value body = answer(path, request->as<Map>());
      const std::string reply = (body.is_null() ? "HTTP/1.0 503 " : "HTTP/1.0 200 ") +
                                std::string("\r\n\r\n") + to_json(body);
      send(client.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
    }
  }

  Value answer(const std::string& path, const Map& request) {
    if (const std::uint64_t past = read_revision; past != 0 && path == "/v3/kv/range") {
      ++stale_reads;
      return read_at(past, request);
    }
    const Value range = Value(request)["success"][std::size_t{0}]["request_range"];
    if (const std::uint64_t past = log_revision; past != 0 && !range.is_null()) {
      const Value read = read_at(past, range.as<Map>());
      return Map{{"header", read["header"]}, {"responses", Array{Map{{"response_range", read}}}}};
    }
    return etcd_->call(0, path, request);
  }

  Value read_at(std::uint64_t revision, Map range) const {
    range["revision"] = std::to_string(revision);
    Value read = etcd_->call(0, "/v3/kv/range", range);
    if (!read.is_null()) read.as<Map>()["header"] = Map{{"revision", std::to_string(revision)}};
    return read;
  }

  const Etcd* etcd_;
  config::Address address_{"127.0.0.1", testing::free_port()};
  process::Descriptor listener_ = must(listen_on(address_));
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

}  // namespace

TEST_CASE("a stale read is made again and only a true loss stops a node") {
  Etcd etcd;
  etcd.start_all();
  const std::uint64_t unfounded = revision_of(etcd.get("cluster")).value;
  StaleMember member(etcd);
  Client a(member.config(), "a");
  a.start();
  const replication::Lease older = a.advance({0});
  const replication::Lease newer = a.advance({0});

  for (const std::uint64_t past : {older.revision.value, unfounded}) {
    CAPTURE(past);
    member.read_revision = past;
    const int before = member.stale_reads;
    REQUIRE(eventually([&] { return member.stale_reads > before + 2; }));
    CHECK_FALSE(a.lost());
    const auto starting = connect_etcd(member.config(), "b");
    CHECK(must(join_patiently(*starting, a.joined.cluster_id)).leases[0] == newer);
  }
  CHECK(a.advance({0}).record == record_at(3));

  member.read_revision = member.log_revision = older.revision.value;
  REQUIRE(eventually([&] { return a.lost().has_value(); }));
  CHECK_THAT(a.lost()->message, Catch::Contains("tenure recover"));
}

TEST_CASE("a read through the log is an entry of it that changes nothing") {
  Etcd etcd;
  etcd.start_all();
  const Keyspace keys("test");
  const replication::Revision written = revision_of(etcd.put("key", "value"));
  const auto log_index = [&] {
    Value status;
    REQUIRE(
        eventually([&] { return !(status = etcd.call(0, "/v3/maintenance/status")).is_null(); }));
    return number_in(status["raftIndex"]);
  };
  const std::uint64_t before = log_index();
  Value answer;
  REQUIRE(eventually([&] {
    answer = etcd.call(0, "/v3/kv/txn", keys.read_through_log(keys.everything()));
    return !answer.is_null();
  }));
  CHECK(log_index() > before);
  CHECK(revision_of(range_in(answer)) == written);
  CHECK(keys.read_range(range_in(answer)).at(0).value == "value");
}

}  // namespace tenure::lease::fixture
