-- tenure test examples/cards

local function started(t, seed)
  local world = t:create { seed = seed, members = { "ada", "bob" } }
  t:advance(5000)
  return world
end

test("each sees only their own hand", function(t)
  local world = started(t)
  for _, user in ipairs { "ada", "bob" } do
    expect.equal(world:view(user).state.hand, world:state().hands[user])
  end
  local state = world:state()
  expect.equal(world:spectate().state, { top = state.top, suit = state.suit, deck = 41, counts = { ada = 5, bob = 5 } })
end)

test("only the awaited player moves", function(t)
  local world = started(t)
  expect.equal(world:view("bob").legal_moves, {})
  expect.refused("not_your_turn", function() world:command("bob", "engine.pass") end)
  expect.refused("not_in_hand", function() world:command("ada", "play", { card = world:state().hands.bob[1] }) end)
end)

test("a timeout draws a card, but not while the match is paused", function(t)
  local world = started(t)
  world:admin("engine.pause")
  t:advance(3600000)
  world:admin("engine.resume")
  t:advance(29999)
  expect.equal(world:view("ada").match.current, "ada")
  t:advance(1)
  expect.includes(world:view("ada"), { match = { current = "bob" }, state = { counts = { ada = 6 } } })
end)

test("legal moves always lead to an end", function(t)
  for seed = 1, 3 do
    local world = started(t, seed)
    while not world:spectate().result do
      local user = world:spectate().match.awaiting[1]
      local move = world:view(user).legal_moves[1]
      world:command(user, move.command, move.input)
    end
    local winner = world:spectate().result.winner
    expect.includes(world:awards(), winner and { { user = winner, stat = "wins" } } or {})
  end
end)

test("equal hands tie, and nobody gets a win", function(t)
  local world = t:create { members = { "ada", "bob", "cy", "di" } }
  -- The deck's 31 cards leave di with one fewer than the others, until she is out.
  while world:spectate().state.deck > 0 do world:command(world:spectate().match.current, "engine.pass") end
  world:command("di", "engine.concede")
  while not world:spectate().result do world:command(world:spectate().match.current, "engine.pass") end
  expect.equal(world:spectate().result, { tied = { "ada", "bob", "cy" } })
  expect.equal(world:awards(), {})
end)
