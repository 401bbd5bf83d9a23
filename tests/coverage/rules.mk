# The tests again, in a build of their own that counts lines and branches.

COVERED := $(BUILD)/coverage
COVERED_TESTS ?= test-unit test-sql test-differential test-model test-faults

.PHONY: coverage coverage-report
coverage: ## lines and branches of src/ and ext/ that the tests reach; fails below 95% and 85%
	@mkdir -p $(COVERED) && find $(COVERED) -name '*.gcda' -delete
	$(MAKE) --no-print-directory $(COVERED_TESTS) BUILD=$(COVERED) FAULTS_ARGS='1 40' \
		SANITIZE='-O0 -g --coverage -fprofile-update=prefer-atomic'
	@$(MAKE) --no-print-directory coverage-report

coverage-report:
	gcovr --root . --filter src/ --filter ext/ --object-directory $(COVERED) $(COVERED)/obj/checked \
		--html-details $(COVERED)/index.html --txt $(COVERED)/lines.txt --print-summary \
		--fail-under-line 95 --fail-under-branch 85
