gpualgo_command_test(docs snippets_test.py)
