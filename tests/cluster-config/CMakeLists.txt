tenure_test(config_tests LINK tenure_config)
