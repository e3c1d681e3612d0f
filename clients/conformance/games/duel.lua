-- A queue for each scenario that needs one, since they run side by side.
return {
  id = "duel",
  queues = {
    pairs = { size = 2, cycle = 20 },
    lonely = { size = 2, cycle = 20 },
    squads = { size = 4, team_size = 2, cycle = 20, client_rank = true },
  },
}
