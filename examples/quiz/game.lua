-- A timed round: five questions, the same for everyone. A right answer earns 500 points, and up to
-- 500 more for speed. Nobody learns an answer, or who had it, before it is revealed.
local questions = require "questions"

local COUNT = 5
-- Of each question's share of the round. The rest shows the answer.
local ANSWERING = 0.75

local function shuffled(world, list)
  local copy = table.move(list, 1, #list, 1, array())
  for i = #copy, 2, -1 do
    local j = world:random(i)
    copy[i], copy[j] = copy[j], copy[i]
  end
  return copy
end

-- Times follow from the window, so a late wake does not delay the ones after it.
local function time_of(world, questions_gone)
  local round = world:round()
  return round.opens_at + math.floor((round.closes_at - round.opens_at) * questions_gone / COUNT)
end

local function ask(world, number)
  local text, choices = table.unpack(questions[world.state.order[number]])
  local mixed = shuffled(world, choices)
  world.state.question = {
    number = number,
    text = text,
    choices = mixed,
    asked_at = time_of(world, number - 1),
    ends_at = time_of(world, number - 1 + ANSWERING),
  }
  for i, choice in ipairs(mixed) do
    if choice == choices[1] then world.state.secret = { right = i, answers = {} } end
  end
  world:wake_at(world.state.question.ends_at, "reveal")
end

local function reveal(world)
  local question, secret = world.state.question, world.state.secret
  question.right = secret.right
  for user, answer in pairs(secret.answers) do
    if answer.choice == secret.right then
      local speed = (question.ends_at - answer.at) / (question.ends_at - question.asked_at)
      world:award(user, "points", 500 + 500 * speed)
    end
  end
  world:emit("reveal", { number = question.number, right = secret.right })
  if question.number < COUNT then world:wake_at(time_of(world, question.number), "ask") end
end

local function finish(world)
  local most, leaders = 0, array()
  -- The final table is of those who are here now, whoever leaves afterwards.
  world.state.finishers = array()
  for _, user in ipairs(world.members) do
    table.insert(world.state.finishers, user)
    local points = world:balance(user, "points")
    if points > most then most, leaders = points, array() end
    if points == most and points > 0 then table.insert(leaders, user) end
  end
  world:finish(#leaders > 1 and { tied = leaders, points = most } or { winner = leaders[1], points = most })
end

return {
  id = "quiz",
  slots = 200,
  round = { opens_in = 5000, duration = 60000 },
  spectators = true,

  init = function(world)
    local numbers = array()
    for i = 1, #questions do numbers[i] = i end
    world.state.order = shuffled(world, numbers)
  end,

  on_wake = function(world, name)
    if name == "round.open" then
      ask(world, 1)
    elseif name == "ask" then
      ask(world, world.state.question.number + 1)
    elseif name == "reveal" then
      reveal(world)
    elseif name == "round.close" then
      finish(world)
    end
  end,

  public_view = function(world)
    local answered = 0
    for _ in pairs(world.state.secret and world.state.secret.answers or {}) do
      answered = answered + 1
    end
    return { question = world.state.question, of = COUNT, answered = answered, finishers = world.state.finishers }
  end,

  player_view = function(world, user)
    local answer = world.state.secret and world.state.secret.answers[user]
    return { choice = answer and answer.choice }
  end,

  commands = {
    answer = {
      input = { number = "integer", choice = { type = "integer", min = 1, max = 4 } },
      run = function(world, user, input)
        local question, answers = world.state.question, world.state.secret.answers
        local is_late = input.number ~= question.number or question.right
        if is_late then return world:refuse("too_late", "That came too late.") end
        if answers[user] then return world:refuse("already_answered", "You have answered already.") end
        answers[user] = { choice = input.choice, at = world:now() }
      end,
    },
  },
}
