tenure_test(game_tests LINK tenure_game)
