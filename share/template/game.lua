-- Players claim the squares of a board, and whoever has the most when it is full wins the round.
-- `tenure dev` reloads this file when you save it.
local SQUARES = 16

---@param world tenure.World
local function new_board(world)
  world.state.owners = array()
  for square = 1, SQUARES do world.state.owners[square] = false end
end

local function is_full(owners)
  for _, owner in ipairs(owners) do
    if not owner then return false end
  end
  return true
end

-- False if several have the most.
local function winner_of(owners)
  local counts, most, winner = {}, 0, false
  for _, owner in ipairs(owners) do
    counts[owner] = (counts[owner] or 0) + 1
    if counts[owner] == most then winner = false end
    if counts[owner] > most then most, winner = counts[owner], owner end
  end
  return winner
end

---@type tenure.Game
return {
  id = "GAME_ID",
  slots = 8,
  -- A player whose page has been closed for ten seconds leaves.
  sessions = { reconnect = 10000 },

  -- Whatever is in world.state is stored, and mirrored in every player's page.
  init = new_board,

  commands = {
    claim = {
      -- Any other input is refused before `run` sees it.
      input = { square = { type = "integer", min = 1 } },
      run = function(world, user, input)
        -- A world outlives its code, so go by the board that it has. Its next one follows SQUARES.
        local owners = world.state.owners
        if input.square > #owners then return world:refuse("no_such_square", "There is no such square.") end
        if owners[input.square] then return world:refuse("taken", "That one is taken.") end
        owners[input.square] = user
        if not is_full(owners) then return end

        local winner = winner_of(owners)
        if winner then world:award(winner, "wins", 1) end
        world.state.last_winner = winner
        new_board(world)
      end,
    },
  },
}
