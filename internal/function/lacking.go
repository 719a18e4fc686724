package function

import (
	"slices"
	"strings"
)

// Functions of PostgreSQL's that a user may well try. Whichever is not in the registry is
// refused as unsupported, so that nobody goes looking for a mistake in the call.
var (
	lackingFamilies = strings.Fields(`
		brin_ cursor_to_xml database_to_xml enum_ gin_ has_ inet_client_ inet_server_ json_ jsonb_ lo_ pg_
		query_to_xml range_ schema_to_xml table_to_xml ts_ txid_ xml xpath`)
	lackingNames = strings.Fields(`
		acldefault aclexplode area array_to_tsvector bound_box box cash_words center circle convert
		current_query datemultirange daterange diagonal diameter height
		int4multirange int4range int8multirange int8range isclosed isempty isopen line
		lower_inc lower_inf lseg makeaclitem money multirange npoints nummultirange numnode
		numrange path pclose phraseto_tsquery plainto_tsquery point polygon popen
		querytree radius row_security_active setseed setweight slope strip timeofday timetz
		to_ascii to_char to_number to_tsquery
		to_tsvector tsmultirange tsrange tstzmultirange tstzrange unistr upper_inc upper_inf websearch_to_tsquery width`)
)

func lacking(name string) bool {
	return slices.Contains(lackingNames, name) ||
		slices.ContainsFunc(lackingFamilies, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
