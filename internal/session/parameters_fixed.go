package session

// driverParameters are those that tools and dumps set or read, and that have one
// value here or make no difference. Any other value is refused.
var driverParameters = []parameter{
	{name: "array_nulls", initial: "on", apply: only("on"), doc: "Whether NULL in the text of an array is a null."},
	{name: "backslash_quote", initial: "safe_encoding", apply: choice([]string{"safe_encoding", "on"}, "off"), doc: `Whether \' is a quote in an escape string.`},
	{name: "block_size", initial: "8192", doc: "The unit of sizes that are given in pages."},
	{name: "check_function_bodies", initial: "on", apply: flag(nil), doc: "Matters only to CREATE FUNCTION."},
	{name: "cluster_name", doc: "The name of the server."},
	{name: "data_checksums", initial: "off", doc: "Whether PostgreSQL's page checksums are in use."},
	{name: "default_table_access_method", initial: "heap", apply: choice([]string{"heap"}), doc: "The access method of new tables."},
	{name: "default_tablespace", apply: choice([]string{""}), doc: "The tablespace of new tables."},
	{name: "default_with_oids", initial: "off", apply: only("off"), doc: "Whether new tables have OIDs."},
	{name: "escape_string_warning", initial: "on", apply: flag(nil), doc: "Matters only without standard_conforming_strings."},
	{name: "jit", initial: "off", apply: flag(nil), doc: "Allows queries to be compiled, which none is."},
	{name: "lc_messages", initial: "C", apply: anyText(applyLocale), doc: "The language of messages."},
	{name: "lc_monetary", initial: "C", apply: anyText(applyLocale), doc: "The locale of amounts of money."},
	{name: "lc_numeric", initial: "C", apply: anyText(applyLocale), doc: "The locale of numbers."},
	{name: "lc_time", initial: "C", apply: anyText(applyLocale), doc: "The locale of dates and times."},
	{name: maxConnections, doc: "The most sessions on one gateway."},
	{name: "max_function_args", initial: "100", doc: "The most arguments of a function."},
	{name: "max_prepared_transactions", initial: "0", doc: "The most transactions that may be prepared for two-phase commit."},
	{name: "quote_all_identifiers", initial: "off", apply: only("off"), doc: "Whether every name in a definition is quoted."},
	{name: "row_security", initial: "on", apply: flag(nil), doc: "Matters only to tables with policies."},
	{name: "session_replication_role", initial: "origin", apply: choice([]string{"origin", "replica", "local"}), doc: "Matters only to triggers and rules."},
	{name: "synchronize_seqscans", initial: "off", apply: flag(nil), doc: "Allows a scan to start in the middle, which none does."},
	{name: "synchronous_commit", initial: "on", doc: "Allows a commit to return before it is durable, which none does.",
		apply: choice([]string{"on", "off", "local", "remote_write", "remote_apply"})},
	{name: "transform_null_equals", initial: "off", apply: only("off"), doc: `Whether "= NULL" means "IS NULL".`},
	{name: "xmloption", initial: "content", apply: choice([]string{"content", "document"}), doc: "Matters only to the type xml."},
}

// only reads a Boolean that has to be one way.
func only(supported string) *syntax {
	return flag(nil).then(func(_ *values, name, shown string) error {
		if shown != supported {
			return unsupportedValue(name, shown, supported)
		}
		return nil
	})
}

func applyLocale(_ *values, name, text string) (string, error) {
	switch text {
	case "C", "POSIX", "C.UTF-8", "C.utf8":
		return text, nil
	}
	return "", unsupportedValue(name, text, "C")
}
