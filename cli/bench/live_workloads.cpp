// Each client subscribes, and sends poses or inputs at a steady rate. These speak only MessagePack.
#include <numbers>
#include <random>

#include "cli/bench/workload.hpp"
#include "cluster-config/config.hpp"
#include "game/services/presence/packed_moves.hpp"
#include "wire/msgpack.hpp"
#include "wire/random.hpp"

namespace tenure::cli {
namespace {

class LiveWorkload : public Workload {
 public:
  LiveWorkload(const LoadPlan& plan, Crowd& crowd)
      : plan_(&plan), crowd_(&crowd), last_frames_(crowd.size()) {}

  void take(std::size_t client, std::string_view message) override {
    std::string_view event;
    std::size_t moves = 0;
    Unpacker in(message);
    for (std::size_t left = in.map(); left > 0 && in.ok(); --left) {
      const std::string_view name = in.bytes();
      const std::string_view value = in.skip();
      if (name == "event") event = Unpacker(value).bytes();
      if (name == "moved") moves = Unpacker(value).array();
      if (name == "packed") moves = game::count_packed_moves(Unpacker(value).bytes());
      if (name == "error") count_error(Unpacker(value).value()["code"]);
      if (name == "code") count_error(Unpacker(value).value());
    }
    const Clock::time_point now = Clock::now();
    const std::optional<Clock::time_point> before = event == "presence" || event == "patch"
                                                        ? std::exchange(last_frames_[client], now)
                                                        : std::nullopt;
    for (LoadTally& tally : tallies) {
      tally.bytes += message.size();
      tally.moves += moves;
      if (before) tally.latencies.add((now - *before) / std::chrono::microseconds(1));
    }
  }

 protected:
  const LoadPlan& plan() const { return *plan_; }
  double up_to(double most) { return std::uniform_real_distribution(0.0, most)(random_); }

  Status ask_all(std::string_view stage, const Map& fields) {
    return crowd_->run_errands(stage, crowd_->size(), [&](std::size_t client) {
      Map request = fields;
      request.insert({{"id", 1}, {"world", crowd_->world_of(client)}});
      return std::pair(client, std::move(request));
    });
  }

  // `write` adds that many fields after the operation and the world.
  void send(std::size_t client, std::string_view op, std::size_t fields, const auto& write) {
    request_.clear();
    Packer out(request_);
    out.map(2 + fields);
    out.text("op");
    out.text(op);
    out.text("world");
    out.text(crowd_->world_of(client));
    write(out);
    crowd_->send_binary(client, request_);
    for (LoadTally& tally : tallies) ++tally.sent;
  }

  static void write_real(Packer& out, std::string_view name, double number) {
    out.text(name);
    out.real(number);
  }

 private:
  void count_error(const Value& code) {
    const auto* name = code.get_if<std::string>();
    for (LoadTally& tally : tallies) ++tally.errors[name != nullptr ? *name : "internal"];
  }

  const LoadPlan* plan_;
  Crowd* crowd_;
  std::vector<std::optional<Clock::time_point>> last_frames_;
  std::string request_;
  std::mt19937_64 random_{random_bits()};
};

class PresenceWorkload final : public LiveWorkload {
 public:
  using LiveWorkload::LiveWorkload;

  // A viewer with no row would be sent everybody's.
  Status prepare() override {
    if (Status placed = ask_all("placing", {{"op", "presence.sync"}}); !placed) return placed;
    return ask_all("subscribing", {{"op", "presence.subscribe"}, {"packed", !plan().exact_poses}});
  }

  void act(std::size_t client) override {
    send(client, "presence.sync", 2, [this](Packer& out) {
      out.text("quiet");
      out.boolean(true);
      out.text("pose");
      out.map(4);
      write_real(out, "x", up_to(plan().area));
      write_real(out, "y", up_to(config::Presence().max_vertical_offset));
      write_real(out, "z", up_to(plan().area));
      write_real(out, "rotation_y", up_to(2 * std::numbers::pi));
    });
  }
};

class InputWorkload final : public LiveWorkload {
 public:
  using LiveWorkload::LiveWorkload;

  // So that no arena is won.
  Value config() const override { return plan().input ? Map{} : Map{{"goal", INT32_MAX}}; }
  Status prepare() override { return ask_all("subscribing", {{"op", "world.subscribe"}}); }

  void act(std::size_t client) override {
    send(client, "input.send", 1, [this](Packer& out) {
      out.text("input");
      if (plan().input) return out.value(*plan().input);
      out.map(4);
      write_real(out, "dx", up_to(2) - 1);
      write_real(out, "dy", up_to(2) - 1);
      write_real(out, "aim", up_to(2 * std::numbers::pi));
      out.text("fire");
      // About one shot a second at 60 Hz.
      out.boolean(up_to(45) < 1);
    });
  }
};

}  // namespace

std::unique_ptr<Workload> presence_workload(const LoadPlan& plan, Crowd& crowd) {
  return std::make_unique<PresenceWorkload>(plan, crowd);
}

std::unique_ptr<Workload> input_workload(const LoadPlan& plan, Crowd& crowd) {
  return std::make_unique<InputWorkload>(plan, crowd);
}

}  // namespace tenure::cli
