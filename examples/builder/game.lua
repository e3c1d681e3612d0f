-- A shared building world. Players place blocks from their inventory, and break blocks to get them
-- back. The blocks stay in the world; the inventory goes with its player from world to world.
--
--   world.chunks["0,-1"].blocks["3,0,-7"] = { kind = "stone", by = "ada" }
--   world.players.ada.inventory           = { stone = 63, wood = 32, glass = 16 }
--   world.state.blocks                    = 1
--
-- Each command is a transaction. If it refuses or fails, all that it wrote, emitted and awarded is
-- undone, so no rule below has to clean up after itself.

local KINDS = { "stone", "wood", "glass", "gold" }
local STARTER_KIT = { stone = 64, wood = 32, glass = 16 }

-- Declared input: Tenure answers anything else with `bad_request`, before a rule runs.
local ACROSS = { type = "integer", min = -1000000, max = 1000000 }
-- A full chunk of 8 x 8 x 16 blocks has to stay under the limit on a chunk's size.
local HEIGHT = { type = "integer", min = 0, max = 15 }
local KIND = { type = "string", one_of = KINDS }
local COUNT = { type = "integer", min = 1, max = 1000000 }
local USER = { type = "string", min = 1, max = 256 }

-- A block's name inside its chunk. The keys of a map are strings.
local function spot(at)
  return at.x .. "," .. at.y .. "," .. at.z
end

-- A scope lists what a command may change besides the caller's own player. A bug that changed
-- anything else would fail with `scope_escape`, and do no damage.
local function one_chunk(world, _, at)
  return { players = {}, chunk_keys = { world:chunk_key(at.x, at.z) } }
end

local function one_player(_, _, input)
  return { players = { input.to }, chunk_keys = {} }
end

local function held(player, kind)
  return player.inventory[kind] or 0
end

-- `count` may be negative. Returns how many the player now has.
local function add(player, kind, count)
  local total = held(player, kind) + count
  player.inventory[kind] = total > 0 and total or nil
  return total
end

local function place(world, user, input)
  local me = world.players[user]
  if held(me, input.kind) == 0 then return world:refuse("none_left") end

  -- A chunk is nil until it is set. Only the chunks that a command touches are ever in memory.
  local key = world:chunk_key(input.x, input.z)
  local chunk = world.chunks[key] or { blocks = {} }
  if chunk.blocks[spot(input)] then return world:refuse("occupied") end
  chunk.blocks[spot(input)] = { kind = input.kind, by = user }
  world.chunks[key] = chunk

  world.state.blocks = world.state.blocks + 1
  me.session.placed = me.session.placed + 1

  -- Three leaderboards: of the whole game, of this world, and the player's own statistics.
  world:award(user, "placed", 1)
  world:award(user, "placed", 1, { scope = "world" })
  world:award(user, "placed", 1, { scope = "profile" })
  -- Events are for what a client shows once, such as a sound. State reaches it as patches.
  world:emit("placed", { x = input.x, y = input.y, z = input.z, kind = input.kind, by = user })
  return { left = add(me, input.kind, -1) }
end

local function break_block(world, user, input)
  local key = world:chunk_key(input.x, input.z)
  local chunk = world.chunks[key]
  local block = chunk and chunk.blocks[spot(input)]
  if not block then return world:refuse("no_block") end
  chunk.blocks[spot(input)] = nil
  -- An empty chunk need not be stored.
  if next(chunk.blocks) == nil then world.chunks[key] = nil end

  world.state.blocks = world.state.blocks - 1
  add(world.players[user], block.kind, 1)
  world:award(user, "broken", 1)
  world:emit("broken", { x = input.x, y = input.y, z = input.z, by = user })
  return { kind = block.kind }
end

-- Both inventories change in one step, so an item is never doubled or lost, whatever crashes.
local function give(world, user, input)
  if input.to == user or not world:is_member(input.to) then
    return world:refuse("no_such_player", "give to another member of this world")
  end
  local me = world.players[user]
  if held(me, input.kind) < input.count then return world:refuse("not_enough") end
  add(world.players[input.to], input.kind, input.count)
  -- With a third argument, only those members get the event.
  world:emit("gift", { from = user, kind = input.kind, count = input.count }, { input.to })
  return { left = add(me, input.kind, -input.count) }
end

-- For your own servers, after a purchase for example. Nobody need be the caller.
local function grant(world, _, input)
  if not world:is_member(input.to) then return world:refuse("no_such_player") end
  return { total = add(world.players[input.to], input.kind, input.count) }
end

return {
  id = "builder",
  slots = 64,
  -- "player": world.players[user] is a profile, which one world at a time holds.
  -- "chunks": what was built stays when the last player leaves.
  save = "player+chunks",
  chunk_size = 8,

  init = function(world)
    world.state.blocks = 0
  end,

  join_scope = function()
    return { players = {}, chunk_keys = {} }
  end,

  on_join = function(world, user, is_new)
    local me = world.players[user]
    -- Once for each user, not for each world. Storing a constant table stores a copy of it.
    if is_new then me.inventory = STARTER_KIT end
    -- `session` lasts for one visit. A member who joins again, after a reconnect, still has it.
    me.session = me.session or { placed = 0 }
  end,

  -- Poses do not go through commands: clients send them with presence.sync, within these limits.
  presence = {
    max_speed = 10,
    max_vertical_offset = HEIGHT.max + 1,
    -- A player is told only of those within this distance.
    radius = 96,
    spawn = function(world)
      return { x = world:random(-8, 8), z = world:random(-8, 8) }
    end,
  },

  -- Chat needs no rules at all. This filter keeps links out of it.
  chat = {
    filter = function(world, _, _, body)
      if body:lower():find("https?://") then return world:refuse("no_links") end
    end,
  },

  commands = {
    place = {
      input = { x = ACROSS, y = HEIGHT, z = ACROSS, kind = KIND },
      scope = one_chunk,
      run = place,
    },
    -- `break` is a word of Lua, so this name needs brackets.
    ["break"] = {
      input = { x = ACROSS, y = HEIGHT, z = ACROSS },
      scope = one_chunk,
      run = break_block,
    },
    give = {
      input = { to = USER, kind = KIND, count = COUNT },
      scope = one_player,
      run = give,
    },
    grant = {
      admin = true,
      input = { to = USER, kind = KIND, count = COUNT },
      scope = one_player,
      run = grant,
    },
  },
}
