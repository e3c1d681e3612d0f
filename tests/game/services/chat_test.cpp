#include "game/services/chat/channel.hpp"

#include "game/services/chat/feed.hpp"
#include "game/services/chat/pages.hpp"
#include "tests/support/printing.hpp"
#include "wire/record.hpp"

namespace tenure::game {
namespace {

// A channel with the clock and log that its actor would give it.
struct HostedChannel {
  ChatSettings settings;
  Channel channel{settings};
  Timestamp now = 10'000'000;
  std::vector<std::string> log;
  // The log has lost the messages before this one.
  std::uint64_t first_logged = 1;

  ChatMessage send(const UserId& user, std::string_view body = "hi") {
    ChatMessage message = must(channel.prepare(user, body, now));
    log.push_back(pack(message));
    channel.add(message);
    return message;
  }
  Code refusal(const UserId& user, std::string_view body = "hi") const {
    return error_of(channel.prepare(user, body, now)).code;
  }
  void fail_over() {
    channel = Channel(settings);
    for (const std::string& bytes : log) channel.add(must(unpack<ChatMessage>(bytes)));
  }
  // A page has at most 3 messages, and 6 are kept.
  Result<Page> read(std::string_view request, std::size_t max_bytes = max_page_bytes) const {
    const auto events = [this](Seq first, Seq end, std::size_t most) {
      Pages::Events found;
      std::size_t bytes = 0;
      for (Seq at{std::max(first.value, first_logged)}; at < end && bytes < most; at = at.next()) {
        bytes += found.emplace_back(at, log.at(at.value - 1)).second.size();
      }
      return found;
    };
    const auto decode = [](auto event) { return must(unpack<ChatMessage>(event)).to_value(); };
    Result<PageRequest> parsed = parse_page(json(request), 3);
    if (!parsed) return parsed.error();
    parsed->max_bytes = max_bytes;
    return Pages(events, decode, 6).read(*parsed, log.size());
  }
  // The numbers of a page's messages, then what it says of the others.
  std::string page(std::string_view request, std::size_t max_bytes = max_page_bytes) const {
    const Page page = must(read(request, max_bytes));
    Array numbers;
    for (const Value& message : page.items) numbers.push_back(message["seq"]);
    return to_json(numbers) + (page.more ? " more" : "") +
           (page.missed != 0 ? " missed " + std::to_string(page.missed) : "");
  }
};

}  // namespace

TEST_CASE_METHOD(HostedChannel, "a chat message is numbered and stamped and shown in history") {
  CHECK(page("{}") == "[]");
  send("ada", "one");
  now += 5;
  send("bob", "two");
  CHECK(Value(must(read("{}")).items) == json(R"([
      {"seq": 1, "user": "ada", "body": "one", "at": 10000000},
      {"seq": 2, "user": "bob", "body": "two", "at": 10000005}])"));
}

TEST_CASE_METHOD(HostedChannel, "a chat body loses Unicode white space at its ends only") {
  const std::string space =
      " \t\n\v\f\r\u0085\u00A0\u1680\u2000\u200A\u2028\u2029\u202F\u205F\u3000";
  CHECK(refusal("ada", "") == Code::empty_message);
  CHECK(refusal("ada", space) == Code::empty_message);
  CHECK(send("ada", space + "a" + space + "b" + space).body == "a" + space + "b");
  // The last byte of each of these is that of a white space character.
  CHECK(send("bob", "\u00E0\u00C5").body == "\u00E0\u00C5");
  CHECK(refusal("eve", "caf\xC3") == Code::bad_request);
}

TEST_CASE_METHOD(HostedChannel, "a chat body is measured in code points after trimming") {
  std::string longest;
  for (int i = 0; i < 500; ++i) longest += "\U0001F600";
  CHECK(refusal("ada", longest + "!") == Code::message_too_long);
  CHECK(refusal("ada", "a" + std::string(499, ' ') + "b") == Code::message_too_long);
  CHECK(send("ada", "  " + longest + "\n").body == longest);
}

TEST_CASE_METHOD(HostedChannel, "a sender waits exactly the interval whatever was refused") {
  send("ada");
  CHECK(refusal("ada") == Code::too_fast);
  now += 299;
  send("bob");
  if (GENERATE(false, true)) fail_over();
  CHECK(refusal("ada", " ") == Code::empty_message);
  CHECK(refusal("ada", std::string(501, 'a')) == Code::message_too_long);
  CHECK_THAT(error_of(channel.prepare("ada", "hi", now)).message,
             Catch::EndsWith("send again in 1 ms"));
  now += 1;
  CHECK(send("ada").seq == Seq{3});
  CHECK(refusal("bob") == Code::too_fast);
}

TEST_CASE_METHOD(HostedChannel, "an interval of zero turns the chat rate limit off") {
  channel = Channel({.min_interval = Millis{0}});
  send("ada");
  CHECK(send("ada").seq == Seq{2});
}

TEST_CASE_METHOD(HostedChannel, "a clock that goes back neither locks out nor frees a sender") {
  const Timestamp first = send("ada").at;
  now -= 3'600'000;
  CHECK(send("ada").at == first);
  if (GENERATE(false, true)) fail_over();
  now += 299;
  CHECK(refusal("ada") == Code::too_fast);
  now += 1;
  CHECK(send("ada").at == first);
  now = first + 1;
  CHECK(send("ada").at == now);
}

TEST_CASE_METHOD(HostedChannel, "a channel bounds the senders that it remembers") {
  send("ada");
  for (int i = 0; i < 20; ++i) send(std::to_string(i));
  // The rate limit outlasts the sender's place in the history.
  CHECK(refusal("ada") == Code::too_fast);

  for (std::size_t i = 0; i < max_recent_sends; ++i) send("u" + std::to_string(i));
  CHECK(channel.remembered_senders() == max_recent_sends);
  now += 300;
  send("ada");
  CHECK(channel.remembered_senders() == 1);
}

TEST_CASE_METHOD(HostedChannel, "chat history pages both ways through what is kept") {
  for (int i = 0; i < 10; ++i) send(std::to_string(i));
  CHECK(page("{}") == "[8,9,10] more");
  CHECK(page(R"({"limit": 1})") == "[10] more");
  CHECK(page(R"({"limit": 1000})") == "[8,9,10] more");
  CHECK(page(R"({"before": 8})") == "[5,6,7]");
  CHECK(page(R"({"before": 5})") == "[]");
  CHECK(page(R"({"since": 0})") == "[5,6,7] more missed 4");
  CHECK(page(R"({"since": 7})") == "[8,9,10]");
  CHECK(page(R"({"since": 10})") == "[]");
  CHECK(page(R"({"since": 5, "before": 9, "limit": 2})") == "[6,7] more");
  CHECK(page(R"({"since": 7, "before": 9})") == "[8]");
  CHECK(page(R"({"since": 9, "before": 6})") == "[]");
}

TEST_CASE_METHOD(HostedChannel, "a page ends at its size in bytes from either side") {
  for (int i = 0; i < 6; ++i) send(std::to_string(i), std::string(100, 'a'));
  CHECK(page("{}", 200) == "[5,6] more");
  CHECK(page(R"({"since": 3})", 200) == "[4,5] more");
  CHECK(page(R"({"since": 3})", 1) == "[4] more");
}

TEST_CASE_METHOD(HostedChannel, "a page counts as missed what the log has lost") {
  for (int i = 0; i < 10; ++i) send(std::to_string(i));
  first_logged = 9;
  CHECK(page("{}") == "[9,10]");
  CHECK(page(R"({"since": 2})") == "[9,10] missed 6");
  CHECK(page(R"({"since": 2, "before": 5})") == "[] missed 2");
}

TEST_CASE_METHOD(HostedChannel, "a filter's body is held to the limits of a user's") {
  ChatMessage message = must(channel.prepare("ada", "hi", now));
  CHECK(error_of(channel.replace_body(message, " ")).code == Code::script_error);
  CHECK(error_of(channel.replace_body(message, std::string(501, 'a'))).code == Code::script_error);
  CHECK(message.body == "hi");
  must(channel.replace_body(message, " hello "));
  CHECK(message.body == "hello");
}

TEST_CASE("a send counts against one that read the clock just before it") {
  SendRate rate;
  rate.remember("ada", 1000, Millis{300});
  CHECK(error_of(rate.check("ada", 999, Millis{300})).code == Code::too_fast);
}

TEST_CASE("a feed takes entries of a listed action up to 65536 bytes") {
  CHECK(error_of(check_post({}, "built", 1)).code == Code::forbidden);
  const SocialRules rules{.feeds = {"built"}};
  CHECK(error_of(check_post(rules, "sold", 1)).code == Code::forbidden);
  CHECK(error_of(check_post(rules, "built", {})).code == Code::bad_request);
  // MessagePack puts three bytes before such a text.
  CHECK(check_post(rules, "built", std::string(65533, 'a')).ok());
  CHECK(error_of(check_post(rules, "built", std::string(65534, 'a'))).code == Code::too_large);
}

TEST_CASE_METHOD(HostedChannel, "a history request with a wrong field is refused") {
  const std::string request = GENERATE(R"({"since": -1})", R"({"before": "x"})", R"({"limit": 0})");
  CHECK(error_of(read(request)).code == Code::bad_request);
}

}  // namespace tenure::game
