-- tenure test examples/arena
local TICK = 1000 / 60

local function ship(world, user) return world:state().ships[user] end

local function angle(from, to) return math.atan(to.y - from.y, to.x - from.x) end

-- Ada is within range of Bob, who has room to run.
local function duel(t, config)
  for seed = 1, 100 do
    local world = t:create { seed = seed, config = config, members = { "ada", "bob" } }
    local ada, bob = ship(world, "ada"), ship(world, "bob")
    local apart = math.abs(ada.x - bob.x)
    if apart > 100 and apart < 500 and math.abs(ada.y - bob.y) < 100 and bob.y < 600 then return world end
    world:close()
  end
end

test("a ship takes one input a tick, at its speed", function(t)
  local world = duel(t)
  local start = ship(world, "bob").y
  for _ = 1, 10 do world:input("bob", { dy = 50 }) end
  t:advance(5 * TICK)
  expect.near(ship(world, "bob").y, start + 5 * 240 / 60, 0.001)
end)

test("a shot hits where its shooter saw the target", function(t)
  local world = duel(t)
  t:advance(200)
  local seen_at, aim = t:now(), angle(ship(world, "ada"), ship(world, "bob"))
  for _ = 1, 15 do world:input("bob", { dy = 1 }) end
  t:advance(300)
  world:input("ada", { aim = aim, fire = true }, { render_time = seen_at })
  t:advance(300)
  expect.equal(ship(world, "bob").health, 2)

  -- The same shot misses for one who sees the present.
  world:input("ada", { aim = aim, fire = true }, { render_time = t:now() })
  t:advance(TICK)
  expect.equal(ship(world, "bob").health, 2)
end)

test("last kills in the same tick tie", function(t)
  local world = t:create { config = { goal = 1 }, members = { "ada", "bob", "cy", "di" } }
  -- Each flies to a post, so that ada has cy below her on the left wall, and bob has di on the right one.
  local posts = { ada = { 18, 18 }, bob = { 1182, 18 }, cy = { 18, 400 }, di = { 1182, 400 } }
  for _ = 1, 500 do
    for user, post in pairs(posts) do
      local now = ship(world, user)
      world:input(user, { dx = (post[1] - now.x) / 4, dy = (post[2] - now.y) / 4 })
    end
    t:advance(TICK)
  end
  t:advance(1000)
  for _ = 1, 3 do
    for _, user in ipairs { "ada", "bob" } do world:input(user, { aim = math.pi / 2, fire = true }) end
    t:advance(300)
  end
  expect.equal(world:view("cy").result, { tied = { "ada", "bob" } })
end)

test("the last kill wins", function(t)
  local world = duel(t, { goal = 1 })
  for _ = 1, 3 do
    world:input("ada", { aim = angle(ship(world, "ada"), ship(world, "bob")), fire = true })
    t:advance(300)
  end
  expect.equal(world:view("bob").result, { winner = "ada" })
  expect.equal(t:score("ada", "kills"), 1)
end)
