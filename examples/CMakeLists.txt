tenure_game_library(bank ${PROJECT_BINARY_DIR}/games bank/bank.cpp)
