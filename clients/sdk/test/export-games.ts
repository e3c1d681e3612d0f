// The games of export.test.ts, which move gold between worlds, chunks, players and messages.

/** A new hero has 100 gold, and a world what its config says. Nothing else makes or destroys any. */
function rules(id: string, hasHeroes: boolean): string {
  return `
local function pay(from, to, gold)
  from.gold = from.gold - gold
  to.gold = (to.gold or 0) + gold
  return to
end

local function receive(world, data) world.state.gold = world.state.gold + data.gold end

return {
  id = "${id}",
  slots = 64,
  ${hasHeroes ? 'profile = "hero", save = "player+chunks",' : ""}
  leaderboards = { kills = { season = "weekly" }, lap = { keep = "lowest" } },
  init = function(world, config) world.state.gold = config.gold or 0 end,
  on_join = function(world, user, is_new)
    if is_new then world.players[user].gold = ${hasHeroes ? 100 : 0} end
  end,
  on_message = function(world, from, name, data)
    if name == "refused" then return world:refuse("as_asked") end
    if name ~= "relay" then return receive(world, data) end
    -- This gold never rests.
    world:send(({ "town-", "dungeon-", "inn-" })[world:random(3)] .. world:random(3), name, data)
  end,
  on_undelivered = function(world, to, name, data)
    if name == "stranded" then return world:refuse("as_asked") end
    receive(world, data)
  end,
  on_wake = function() end,
  commands = {
    take = function(world, user, input) pay(world.state, world.players[user], input.gold) end,
    bury = function(world, user, input)
      world.chunks[input.at] = pay(world.players[user], world.chunks[input.at] or {}, input.gold)
    end,
    clear = function(world, user, input)
      pay(world.chunks[input.at], world.players[user], world.chunks[input.at].gold)
      world.chunks[input.at] = nil
    end,
    send = function(world, user, input)
      world:send(input.to, input.name, pay(world.players[user], {}, input.gold))
    end,
    ask = function(world, user, input) world:ask("shop", "buy", input) end,
    keep = function(world, user, input) world.players[user].items = input.items end,
    award = function(world, user, input)
      for user, amount in pairs(input.amounts) do
        world:award(user, input.stat, amount, { scope = input.scope })
      end
    end,
    close = function(world, user, input)
      world:wake_at(input.wake, "later")
      world:finish({ winner = user })
    end,
    keep_each_kind = function(world, user)
      world.players[user].items = {
        big = math.maxinteger, float = 1.0, bytes = binary("\\0\\255"), none = null,
        list = array(), numbered = map({ [7] = "seven" }),
      }
    end,
  },
}`;
}

export const GAMES = {
  town: rules("town", true),
  dungeon: rules("dungeon", true),
  inn: rules("inn", false),
};
