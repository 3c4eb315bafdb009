gpualgo_command_test(ps.command run_test.py)
gpualgo_command_test(ps.long_runs long_runs_test.py)
gpualgo_command_test(ps_formats.command formats_test.py)
gpualgo_command_test(ps_study.command study_test.py)
