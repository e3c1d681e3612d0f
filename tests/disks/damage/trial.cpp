#include "tests/disks/damage/trial.hpp"

#include <algorithm>

#include "tests/disks/kit/operator.hpp"
#include "wire/json.hpp"

namespace tenure::testing {
namespace {

bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

void demand(bool holds, const std::string& complaint) {
  if (!holds) throw std::runtime_error(complaint);
}

enum class Answer { right, corrupt, wrong };

Answer judge_listing(Array worlds, const Array& right) {
  if (worlds == right) return Answer::right;
  // Whether a world was deleted cannot be told once the rows that it left are damaged.
  std::erase_if(worlds, [&](const Value& world) {
    const auto is_same = [&](const Value& whole) { return whole["world"] == world["world"]; };
    return world["status"] == Value("corrupt") && std::ranges::none_of(right, is_same);
  });
  const auto is_honest = [](const Value& world, const Value& whole) {
    return world == whole ||
           (world["world"] == whole["world"] && world["status"] == Value("corrupt"));
  };
  return std::ranges::equal(worlds, right, is_honest) ? Answer::corrupt : Answer::wrong;
}

Answer judge(const Question& question, const Result<Value>& reply) {
  if (!reply) {
    if (reply.error().code == Code::corrupt) return Answer::corrupt;
    const bool is_gone = reply.error().code == Code::world_not_found && question.right.is_null();
    return is_gone ? Answer::right : Answer::wrong;
  }
  if (question.op == "admin.worlds") {
    return judge_listing((*reply)["worlds"].as<Array>(), question.right["worlds"].as<Array>());
  }
  return *reply == question.right ? Answer::right : Answer::wrong;
}

// `losses` is what a salvage printed, if there was one.
bool is_listed_loss(const Question& question, const std::string& losses) {
  if (!mentions(losses, "Lost:")) return false;
  const auto world = question.fields.find("world");
  return world == question.fields.end() || mentions(losses, to_json(world->second)) ||
         mentions(losses, "any world may lose") || mentions(losses, "may be missing");
}

// A world that a salvage has set back must be as it once was, or gone.
bool is_earlier_truth(const Question& question, const Result<Value>& reply) {
  if (question.op != "admin.inspect") return true;
  if (!reply) return reply.error().code == Code::world_not_found;
  // The world that was deleted.
  if (question.right.is_null()) return true;
  const auto& notes = (*reply)["state"]["notes"].as<Array>();
  return std::ranges::mismatch(notes, question.right["state"]["notes"].as<Array>()).in1 ==
         notes.end();
}

// Gives whether every answer was the right one.
bool check_answers(const Specimen& specimen, const std::vector<Question>& questions,
                   const std::string& losses = "") {
  constexpr std::size_t shown = 600;
  const std::vector<Result<Value>> replies = specimen.ask(questions);
  bool all_right = true;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    const Question& question = questions[i];
    const Result<Value>& reply = replies[i];
    const Answer answer = judge(question, reply);
    all_right = all_right && answer == Answer::right;
    if (answer != Answer::wrong) continue;
    if (is_listed_loss(question, losses) && is_earlier_truth(question, reply)) continue;
    std::string complaint = question.op + " " + to_json(question.fields) + " gave ";
    complaint += reply ? to_json(*reply).substr(0, shown)
                       : std::string(info(reply.error().code).name) + ": " + reply.error().message;
    complaint += "\n  and not " + to_json(question.right).substr(0, shown) + "\n";
    throw std::runtime_error(complaint + losses);
  }
  return all_right;
}

// Gives whether it passed.
bool check_backup(Specimen& specimen) {
  const TempDir folder;
  const Path file = folder.path() / "backup";
  const Finished saved = run_tenure(specimen.cluster(), {"backup", file});
  if (saved.exit.code == 0) {
    const std::vector<storage::StateRow> rows = rows_of_backup(file);
    const auto [found, right] = std::ranges::mismatch(rows, specimen.rows());
    if (found == rows.end() && right == specimen.rows().end()) return true;
    const auto key_at = [](auto row, auto end) { return row == end ? Value() : Binary{row->key}; };
    const Array keys{key_at(found, rows.end()), key_at(right, specimen.rows().end())};
    throw std::runtime_error("a backup passed, and differs at the rows " + to_json(keys));
  }
  demand(saved.exit.code == 1 && mentions(saved.errors, "damaged"),
         "the backup " + saved.exit.describe() + ": " + saved.errors);
  return false;
}

std::string try_serving(Specimen& specimen, bool backup_first) {
  bool is_saved = backup_first && check_backup(specimen);
  bool all_right = check_answers(specimen, specimen.reads());
  if (!backup_first) is_saved = check_backup(specimen);
  all_right = check_answers(specimen, specimen.writes()) && all_right;
  const bool has_noticed = metric(specimen.cluster(), "a", "tenure_damage_found_total") > 0;
  stop_cleanly(specimen.cluster());
  if (all_right && is_saved) {
    return has_noticed ? "served all, having mended the damage" : "served all, unharmed";
  }
  return std::string(all_right ? "served all" : "served all but what is corrupt") +
         (is_saved ? "; the backup is whole" : "; the backup names the damage");
}

// RocksDB does not always say which of its files is at fault.
bool names_damage(const std::string& line, const Harm& harm) {
  const std::string name = harm.file.filename();
  const bool is_state = harm.file.parent_path().filename() != "store";
  return mentions(line, name) || (is_state && mentions(line, "MANIFEST"));
}

std::string try_salvage(Specimen& specimen) {
  Cluster& cluster = specimen.cluster();
  const Finished salvaged = run_tenure(cluster, {"salvage", "--keep"});
  demand(salvaged.exit.code == 0,
         "the salvage " + salvaged.exit.describe() + ": " + salvaged.errors);
  cluster.launch("a");
  demand(becomes_ready(*cluster.program("a"), cluster.url("a")),
         "the node does not start after a salvage:\n" + salvaged.output);
  bool all_right = check_answers(specimen, specimen.reads(), salvaged.output);
  all_right = check_answers(specimen, specimen.writes(), salvaged.output) && all_right;
  const bool lists_losses = mentions(salvaged.output, "Lost:");
  demand(all_right || lists_losses, "a salvage lost nothing, and yet something is corrupt");
  stop_cleanly(cluster);
  if (!all_right) return "refused; a salvage lost what it listed";
  return lists_losses ? "refused; a salvage warned of losses, and no answer changed"
                      : "refused; a salvage lost nothing";
}

}  // namespace

std::string run_trial(Specimen& specimen, const Harm& harm, bool backup_first) {
  Cluster& cluster = specimen.cluster();
  const Fingerprints before = fingerprints(specimen.data());
  cluster.launch("a");
  Program& node = *cluster.program("a");
  if (becomes_ready(node, cluster.url("a"))) return try_serving(specimen, backup_first);
  const std::string line = node.errors();
  demand(node.exit()->code == 1, "the node " + node.exit()->describe());
  demand(line.starts_with("tenure: ") && line.find('\n') + 1 == line.size(),
         "the refusal is not one line");
  demand(names_damage(line, harm), "the refusal does not name the damage");
  demand(fingerprints(specimen.data()) == before, "the refusal changed the directory");
  cluster.kill("a");
  return try_salvage(specimen);
}

}  // namespace tenure::testing
