-- What players look up: a board with seasons, a query for anyone, and a horse for each member.
return {
  id = "fair",
  spectators = true,
  leaderboards = { laps = { season = "monthly" } },

  presence = {
    kinds = { rider = { max_speed = 1e6 } },
    kind = function(world, user, wanted) return wanted end,
    residents = function(world)
      local horses = array()
      for at, user in ipairs(world.members) do
        horses[at] = { id = "horse:" .. user, owner = user, label = "Horse", pose = { x = at, z = 0.5 } }
      end
      return horses
    end,
  },

  commands = {
    score = function(world, user, input) world:award(user, input.stat, input.points, { scope = input.scope }) end,
    kick = function(world, user, input) world:kick(input.user, input.reason) end,
  },

  queries = {
    price = { anyone = true, run = function(world, user, input) return 3 * input.count end },
  },
}
