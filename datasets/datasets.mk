# The Archive's other traces have addresses of this form. This one has not been tried.
LBL_URL ?= https://ita.ee.lbl.gov/traces/lbl-pkt-5.tar.Z
DOWNLOADS ?= datasets/downloads

.PHONY: data
data: $(DOWNLOADS)/lbl-pkt-5.tcp ## download the trace LBL-PKT-5; LBL_URL names another copy
$(DOWNLOADS)/lbl-pkt-5.tcp:
	@datasets/fetch-trace '$(LBL_URL)' '$@'
