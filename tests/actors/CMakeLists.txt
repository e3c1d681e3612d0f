add_subdirectory(gateway/transport)
tenure_test(actor_tests LINK tenure_actors OpenSSL::Crypto)
