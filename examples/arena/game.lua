-- A shooter at 60 ticks a second. A shot is judged against where its shooter saw the others, so a
-- slow connection need not aim ahead. The first to `goal` kills wins, and those who get there in the
-- same tick tie.
local WIDTH, HEIGHT = 1200, 800
local SPEED = 240
local RADIUS, RANGE = 18, 700
local RELOAD_TICKS = 15
local HEALTH = 3

local function clamp(value, least, most) return math.max(least, math.min(most, value)) end

local function spawn(world, user)
  world.state.ships[user] = {
    x = RADIUS + world:random() * (WIDTH - 2 * RADIUS),
    y = RADIUS + world:random() * (HEIGHT - 2 * RADIUS),
    aim = 0.0,
    health = HEALTH,
  }
end

-- A client that predicts its own ship does the same for each input.
local function move(ship, input, dt)
  local reach = SPEED * dt / math.max(1, math.sqrt(input.dx ^ 2 + input.dy ^ 2))
  ship.x = clamp(ship.x + input.dx * reach, RADIUS, WIDTH - RADIUS)
  ship.y = clamp(ship.y + input.dy * reach, RADIUS, HEIGHT - RADIUS)
  ship.aim = input.aim
end

-- The nearest ship on the line of fire, and how far away it is.
local function trace(world, user, ship)
  local dx, dy = math.cos(ship.aim), math.sin(ship.aim)
  local victim, distance = nil, RANGE
  for other, seen in pairs(world:rewind(user, "ships")) do
    local x, y = seen.x - ship.x, seen.y - ship.y
    local along, across = x * dx + y * dy, x * dy - y * dx
    if other ~= user and along >= 0 and along < distance and math.abs(across) <= RADIUS then
      victim, distance = other, along
    end
  end
  return victim, distance
end

-- Gives whether the shot was a kill.
local function fire(world, user, ship)
  local victim, distance = trace(world, user, ship)
  local target = victim and world.state.ships[victim]
  if target then target.health = target.health - 1 end
  local is_fatal = target and target.health == 0 or nil
  world:emit("shot", { by = user, x = ship.x, y = ship.y, aim = ship.aim, length = distance, hit = victim, fatal = is_fatal })
  if not is_fatal then return false end
  spawn(world, victim)
  world.state.kills[user] = world.state.kills[user] + 1
  world:award(user, "kills", 1)
  return true
end

return {
  id = "arena",
  slots = 8,
  tick_rate = 60,
  inputs = {
    fields = {
      dx = { type = "number", min = -1, max = 1 },
      dy = { type = "number", min = -1, max = 1 },
      aim = { type = "number", min = -7, max = 7 },
      fire = "boolean",
    },
  },
  rewind = { groups = { ships = { fields = { "x", "y" } } } },
  interest = { radius = 900, entities = { "ships" } },
  spectators = true,
  -- The ship of a player who has gone is taken away.
  sessions = { reconnect = 10000, connect_within = 60000 },

  -- A win counts on the leaderboard, so a player may not ask for a very short game.
  config = { goal = { type = "integer", min = 5, max = 100, optional = true } },

  init = function(world, config)
    world.state = {
      width = WIDTH, height = HEIGHT, speed = SPEED, radius = RADIUS,
      goal = math.tointeger(config.goal) or 10,
      ships = {},
      kills = {},
    }
  end,

  on_join = function(world, user)
    if world.state.ships[user] then return end
    spawn(world, user)
    world.state.kills[user] = 0
    world.players[user] = { moves = 0, loaded_at = 0 }
  end,

  on_leave = function(world, user)
    -- The final score stands.
    if world:is_finished() then return end
    world.state.ships[user], world.state.kills[user], world.players[user] = nil, nil, nil
  end,

  -- One input for each player and tick, so sending faster gains nothing.
  on_tick = function(world, dt)
    local at_goal = nil
    for _, user in ipairs(world.members) do
      local input = world:inputs(user):next()
      if input then
        local ship, player = world.state.ships[user], world.players[user]
        move(ship, input, dt)
        player.moves = player.moves + 1
        if input.fire and world:tick() >= player.loaded_at then
          player.loaded_at = world:tick() + RELOAD_TICKS
          if fire(world, user, ship) and world.state.kills[user] >= world.state.goal then
            at_goal = at_goal or array()
            table.insert(at_goal, user)
          end
        end
      end
    end
    if at_goal then world:finish(#at_goal > 1 and { tied = at_goal } or { winner = at_goal[1] }) end
  end,
}
