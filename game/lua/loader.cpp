#include "game/lua/loader.hpp"
