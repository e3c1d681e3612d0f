-- A bank of 100 accounts. Money moves between them, and its total never changes.
local ACCOUNTS = 100
local OPENING_BALANCE = 1000

-- The field as an integer from 1 to `most`, or nil. Some clients write 3 as 3.0.
local function whole(input, name, most)
  local number = type(input) == "table" and input[name]
  number = type(number) == "number" and math.tointeger(number)
  if number and number >= 1 and number <= most then return number end
end

return {
  id = "bank",
  slots = 256,

  init = function(world)
    world.state.accounts = {}
    for i = 1, ACCOUNTS do world.state.accounts[i] = OPENING_BALANCE end
    world.state.transfers = 0
  end,

  commands = {
    transfer = function(world, user, input)
      local from, to = whole(input, "from", ACCOUNTS), whole(input, "to", ACCOUNTS)
      if not from or not to then
        return world:refuse("bad_account", '"from" and "to" must be integers from 1 to 100')
      end
      local amount = whole(input, "amount", math.maxinteger)
      if not amount then
        return world:refuse("bad_amount", '"amount" must be a positive integer')
      end

      local state = world.state
      local accounts = state.accounts
      if accounts[from] < amount then return world:refuse("insufficient_funds") end
      accounts[from] = accounts[from] - amount
      accounts[to] = accounts[to] + amount
      state.transfers = state.transfers + 1
      return { transfers = state.transfers }
    end,
  },
}
