-- tenure test examples/quiz

local function opened(t)
  local world = t:create { members = { "ada", "bob" } }
  t:advance_to(world:view("ada").round.opens_at)
  return world
end

-- A test may read what no player can.
local function answer(world, user, is_right)
  local state = world:state()
  local choice = is_right and state.secret.right or state.secret.right % 4 + 1
  world:command(user, "answer", { number = state.question.number, choice = choice })
end

test("nobody answers before the round opens", function(t)
  local world = t:create { members = { "ada" }, window = { opens_at = t:now() + 100, closes_at = t:now() + 900 } }
  expect.refused("round_not_open", function() world:command("ada", "answer", { number = 1, choice = 1 }) end)
  t:advance(100)
  expect.equal(world:spectate().state.question.number, 1)
end)

test("an answer is secret until it is revealed, and then pays for speed", function(t)
  local world = opened(t)
  t:advance(4500)
  answer(world, "ada", true)
  expect.refused("already_answered", function() answer(world, "ada", true) end)
  expect.includes(world:view("bob").state, { answered = 1 })
  expect.equal(world:view("bob").state.question.right, nil)
  expect.equal(world:awards(), {})

  world:reload()
  t:advance(4500)
  expect.includes(world:events("bob"), { { name = "reveal", data = { number = 1 } } })
  expect.includes(world:awards(), { { user = "ada", stat = "points", amount = 750 } })
  expect.refused("too_late", function() answer(world, "bob", true) end)
end)

test("the most points win", function(t)
  local world = opened(t)
  for number = 1, 5 do
    answer(world, "ada", number == 1)
    answer(world, "bob", true)
    t:advance(12000)
  end
  expect.equal(world:view("ada").result, { winner = "bob", points = 5000 })
  expect.equal(t:score("ada", "points"), 1000)
end)

test("equal points tie, and the final table keeps whoever leaves", function(t)
  local world = opened(t)
  answer(world, "ada", true)
  answer(world, "bob", true)
  t:advance(60000)
  world:leave("bob")
  expect.includes(world:view("ada"), {
    result = { tied = { "ada", "bob" }, points = 1000 },
    state = { finishers = { "ada", "bob" } },
  })
  expect.equal(world:view("ada").result.winner, nil)
end)

test("the seed decides the questions", function(t)
  local function order(seed) return table.concat(t:create { seed = seed }:state().order, " ") end
  expect.equal(order(7), order(7))
  assert(order(7) ~= order(8))
end)
