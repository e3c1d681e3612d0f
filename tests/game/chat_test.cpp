#include "game/chat.hpp"

#include "tests/support/printing.hpp"
#include "wire/record.hpp"

namespace tenure::game {
namespace {

// A channel with the clock and log that its actor would give it.
struct HostedChannel {
  ChatSettings settings{.history_limit = 3};
  Channel channel{settings};
  Timestamp now = 10'000'000;
  std::vector<std::string> log;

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
  // The numbers of a page's messages, then "more" if it says so.
  std::string page(std::string_view request) const {
    const Value reply = must(channel.history(json(request)));
    Array items;
    for (const Value& message : reply["messages"].as<Array>()) items.push_back(message["seq"]);
    return to_json(items) + (reply["more"].as<bool>() ? " more" : "");
  }
};

}  // namespace

TEST_CASE_METHOD(HostedChannel, "a chat message is numbered and stamped and shown in history") {
  CHECK(must(channel.history(json("{}"))) == json(R"({"messages": [], "more": false})"));
  send("ada", "one");
  now += 5;
  send("bob", "two");
  CHECK(must(channel.history(json("{}"))) == json(R"({"more": false, "messages": [
      {"seq": 1, "user": "ada", "body": "one", "at": 10000000},
      {"seq": 2, "user": "bob", "body": "two", "at": 10000005}]})"));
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

TEST_CASE_METHOD(HostedChannel, "a channel bounds its messages and its senders") {
  send("ada");
  for (int i = 0; i < 20; ++i) send(std::to_string(i));
  CHECK(channel.messages().size() == 6);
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
  if (GENERATE(false, true)) fail_over();
  CHECK(page("{}") == "[8,9,10] more");
  CHECK(page(R"({"limit": 1})") == "[10] more");
  CHECK(page(R"({"limit": 1000})") == "[8,9,10] more");
  CHECK(page(R"({"before": 8})") == "[5,6,7]");
  CHECK(page(R"({"before": 5})") == "[]");
  CHECK(page(R"({"since": 0})") == "[5,6,7] more");
  CHECK(page(R"({"since": 7})") == "[8,9,10]");
  CHECK(page(R"({"since": 10})") == "[]");
  CHECK(page(R"({"since": 5, "before": 9, "limit": 2})") == "[6,7] more");
  CHECK(page(R"({"since": 7, "before": 9})") == "[8]");
  CHECK(page(R"({"since": 9, "before": 6})") == "[]");
}

TEST_CASE_METHOD(HostedChannel, "chat history allows gaps between numbers") {
  for (const std::uint64_t seq : {4U, 9U})
    channel.add({.seq = Seq{seq}, .user = "ada", .body = "x"});
  CHECK(send("bob").seq == Seq{10});
  CHECK(page(R"({"since": 5})") == "[9,10]");
  CHECK(page(R"({"before": 8})") == "[4]");
}

TEST_CASE_METHOD(HostedChannel, "a history request with a wrong field is refused") {
  const std::string request = GENERATE(R"({"since": -1})", R"({"before": "x"})", R"({"limit": 0})");
  CHECK(error_of(channel.history(json(request))).code == Code::bad_request);
}

}  // namespace tenure::game
