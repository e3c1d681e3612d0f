add_subdirectory(gateway/transport)

tenure_library(tenure_actors
  FOLDERS runtime runtime/links stores gateway world presence chat feed lobby profile leaderboard
          code history plugins search queue sessions failures
  PUBLIC tenure_game tenure_config tenure_storage tenure_lease tenure_transport
  PRIVATE caf cpp-jwt::cpp-jwt spdlog::spdlog CURL::libcurl OpenSSL::Crypto ${UTF8PROC}
          ${CMAKE_DL_LIBS})
