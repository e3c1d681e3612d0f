tenure_test(replication_tests LINK tenure_sim)
