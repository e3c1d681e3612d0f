-- Crazy eights for two to four. Play a card of the pile's suit or rank, or any eight and then name a
-- suit. Passing, or running out of time, draws a card. The first empty hand wins; once the deck is
-- gone and everyone has passed, the smallest does, or the smallest hands tie.
local SUITS = { "clubs", "diamonds", "hearts", "spades" }
local RANKS = { "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A" }
local HAND = 5

-- A card is "8-hearts".
local function rank_and_suit(card) return card:match("^(%w+)-(%a+)$") end

local function fits(state, card)
  local rank, suit = rank_and_suit(card)
  return rank == "8" or suit == state.suit or rank == rank_and_suit(state.top)
end

local function place_of(hand, card)
  for i, held in ipairs(hand) do
    if held == card then return i end
  end
end

local function lay(state, card)
  state.top = card
  state.suit = select(2, rank_and_suit(card))
  state.passes = 0
end

return {
  id = "cards",
  match = { seats = 4, min_seats = 2, wait = 5000, timeout = 30000 },
  spectators = true,

  on_start = function(world)
    local state, deck = world.state, array()
    for _, suit in ipairs(SUITS) do
      for _, rank in ipairs(RANKS) do table.insert(deck, world:random(#deck + 1), rank .. "-" .. suit) end
    end
    state.hands = {}
    for _, user in ipairs(world.members) do
      state.hands[user] = array()
      for i = 1, HAND do state.hands[user][i] = table.remove(deck) end
    end
    lay(state, table.remove(deck))
    state.deck = deck
  end,

  -- Clients get only what this returns. `user` is nil for a spectator.
  view = function(world, user)
    local state = world.state
    if not state.hands then return {} end
    local counts = {}
    for player, hand in pairs(state.hands) do counts[player] = #hand end
    return { top = state.top, suit = state.suit, deck = #state.deck, counts = counts, hand = state.hands[user] }
  end,

  legal_moves = function(world, user)
    local moves = array()
    if world.state.choosing then
      for i, suit in ipairs(SUITS) do moves[i] = { command = "choose", input = { suit = suit } } end
      return moves
    end
    for _, card in ipairs(world.state.hands[user]) do
      if fits(world.state, card) then table.insert(moves, { command = "play", input = { card = card } }) end
    end
    table.insert(moves, { command = "engine.pass" })
    return moves
  end,

  on_pass = function(world, user)
    local state = world.state
    if state.choosing then
      state.choosing = nil
    elseif #state.deck > 0 then
      table.insert(state.hands[user], table.remove(state.deck))
    else
      state.passes = state.passes + 1
    end
  end,

  on_eliminate = function(world, user)
    if world.state.choosing == user then world.state.choosing = nil end
    world.state.hands[user] = nil
  end,

  check_win = function(world)
    local fewest, leaders, players = math.huge, array(), 0
    for _, user in ipairs(world:match().seats) do
      local hand = world.state.hands[user]
      if hand then
        players = players + 1
        if #hand < fewest then fewest, leaders = #hand, array() end
        if #hand == fewest then table.insert(leaders, user) end
      end
    end
    local is_over = fewest == 0 or world.state.passes >= players or players == 1
    if players == 0 or not is_over then return nil end
    if #leaders > 1 then return { tied = leaders } end
    world:award(leaders[1], "wins", 1)
    return { winner = leaders[1] }
  end,

  commands = {
    play = {
      input = { card = { type = "string", max = 16 } },
      run = function(world, user, input)
        local state = world.state
        local place = place_of(state.hands[user], input.card)
        if state.choosing then return world:refuse("choose_a_suit", "Name a suit first.") end
        if not place then return world:refuse("not_in_hand", "You do not have that card.") end
        if not fits(state, input.card) then return world:refuse("does_not_fit", "That card does not fit.") end
        lay(state, table.remove(state.hands[user], place))
        world:emit("played", { user = user, card = input.card })
        if rank_and_suit(input.card) ~= "8" then return world:end_turn() end
        state.choosing = user
        world:await(user)
      end,
    },
    choose = {
      input = { suit = { type = "string", one_of = SUITS } },
      run = function(world, _, input)
        if not world.state.choosing then return world:refuse("nothing_to_choose", "Play an eight first.") end
        world.state.suit, world.state.choosing = input.suit, nil
        world:end_turn()
      end,
    },
  },
}
