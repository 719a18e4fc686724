package system

// These list kinds of object that pghbase does not have. Tools read them all the same, and need their columns.
func init() {
	Register([]Relation{
		{Name: "pg_amop", OID: 2602, Columns: `oid amopfamily amoplefttype amoprighttype oid, amopstrategy int2, amoppurpose char, amopopr amopmethod
			amopsortfamily oid`},
		{Name: "pg_amproc", OID: 2603, Columns: "oid amprocfamily amproclefttype amprocrighttype oid, amprocnum int2, amproc regproc"},
		{Name: "pg_available_extension_versions", OID: 12085, Columns: `name name, version text, installed superuser trusted relocatable bool, schema name, requires name[], comment
			text`},
		{Name: "pg_available_extensions", OID: 12081, Columns: "name name, default_version installed_version comment text"},
		{Name: "pg_conversion", OID: 2607, Columns: `oid oid, conname name, connamespace conowner oid, conforencoding contoencoding int4, conproc regproc,
			condefault bool`},
		{Name: "pg_enum", OID: 3501, Columns: "oid enumtypid oid, enumsortorder float4, enumlabel name"},
		{Name: "pg_event_trigger", OID: 3466, Columns: "oid oid, evtname evtevent name, evtowner evtfoid oid, evtenabled char, evttags text[]"},
		{Name: "pg_extension", OID: 3079, Columns: `oid oid, extname name, extowner extnamespace oid, extrelocatable bool, extversion text, extconfig oid[],
			extcondition text[]`},
		{Name: "pg_inherits", OID: 2611, Columns: "inhrelid inhparent oid, inhseqno int4, inhdetachpending bool"},
		{Name: "pg_init_privs", OID: 3394, Columns: "objoid classoid oid, objsubid int4, privtype char, initprivs aclitem[]"},
		{Name: "pg_largeobject", OID: 2613, Columns: "loid oid, pageno int4, data bytea"},
		{Name: "pg_largeobject_metadata", OID: 2995, Columns: "oid lomowner oid, lomacl aclitem[]"},
		{Name: "pg_opfamily", OID: 2753, Columns: "oid opfmethod oid, opfname name, opfnamespace opfowner oid"},
		{Name: "pg_parameter_acl", OID: 6243, Columns: "oid oid, parname text, paracl aclitem[]"},
		{Name: "pg_partitioned_table", OID: 3350, Columns: `partrelid oid, partstrat char, partnatts int2, partdefid oid, partattrs int2vector, partclass partcollation
			oidvector, partexprs pg_node_tree`},
		{Name: "pg_policies", OID: 12018, Columns: "schemaname tablename policyname name, permissive text, roles name[], cmd qual with_check text"},
		{Name: "pg_policy", OID: 3256, Columns: `oid oid, polname name, polrelid oid, polcmd char, polpermissive bool, polroles oid[], polqual polwithcheck
			pg_node_tree`},
		{Name: "pg_prepared_xacts", OID: 12090, Columns: "transaction xid, gid text, prepared timestamptz, owner database name"},
		{Name: "pg_publication", OID: 6104, Columns: "oid oid, pubname name, pubowner oid, puballtables pubinsert pubupdate pubdelete pubtruncate pubviaroot bool"},
		{Name: "pg_publication_namespace", OID: 6237, Columns: "oid pnpubid pnnspid oid"},
		{Name: "pg_publication_rel", OID: 6106, Columns: "oid prpubid prrelid oid, prqual pg_node_tree, prattrs int2vector"},
		{Name: "pg_publication_tables", OID: 12068, Columns: "pubname schemaname tablename name, attnames name[], rowfilter text"},
		{Name: "pg_range", OID: 3541, Columns: "rngtypid rngsubtype rngmultitypid rngcollation rngsubopc oid, rngcanonical rngsubdiff regproc"},
		{Name: "pg_rules", OID: 12023, Columns: "schemaname tablename rulename name, definition text"},
		{Name: "pg_seclabel", OID: 3596, Columns: "objoid classoid oid, objsubid int4, provider label text"},
		{Name: "pg_seclabels", OID: 12099, Columns: "objoid classoid oid, objsubid int4, objtype text, objnamespace oid, objname provider label text"},
		{Name: "pg_shseclabel", OID: 3592, Columns: "objoid classoid oid, provider label text"},
		{Name: "pg_statistic_ext", OID: 3381, Columns: `oid stxrelid oid, stxname name, stxnamespace stxowner oid, stxstattarget int4, stxkeys int2vector, stxkind
			char[], stxexprs pg_node_tree`},
		{Name: "pg_transform", OID: 3576, Columns: "oid trftype trflang oid, trffromsql trftosql regproc"},
		{Name: "pg_trigger", OID: 2620, Columns: `oid tgrelid tgparentid oid, tgname name, tgfoid oid, tgtype int2, tgenabled char, tgisinternal bool,
			tgconstrrelid tgconstrindid tgconstraint oid, tgdeferrable tginitdeferred bool, tgnargs int2, tgattr
			int2vector, tgargs bytea, tgqual pg_node_tree, tgoldtable tgnewtable name`},
		{Name: "pg_user_mapping", OID: 1418, Columns: "oid umuser umserver oid, umoptions text[]"},
		{Name: "pg_user_mappings", OID: 12327, Columns: "umid srvid oid, srvname name, umuser oid, usename name, umoptions text[]"},
		standard("attributes", 13245, `udt_catalog udt_schema udt_name attribute_name name, ordinal_position int4, attribute_default is_nullable
			data_type varchar, character_maximum_length character_octet_length int4, character_set_catalog
			character_set_schema character_set_name collation_catalog collation_schema collation_name name,
			numeric_precision numeric_precision_radix numeric_scale datetime_precision int4, interval_type varchar,
			interval_precision int4, attribute_udt_catalog attribute_udt_schema attribute_udt_name scope_catalog
			scope_schema scope_name name, maximum_cardinality int4, dtd_identifier name, is_derived_reference_attribute
			varchar`, nil),
		standard("check_constraint_routine_usage", 13255, "constraint_catalog constraint_schema constraint_name specific_catalog specific_schema specific_name name", nil),
		standard("column_column_usage", 13275, "table_catalog table_schema table_name column_name dependent_column name", nil),
		standard("column_domain_usage", 13280, "domain_catalog domain_schema domain_name table_catalog table_schema table_name column_name name", nil),
		standard("domain_constraints", 13310, `constraint_catalog constraint_schema constraint_name domain_catalog domain_schema domain_name name,
			is_deferrable initially_deferred varchar`, nil),
		standard("domain_udt_usage", 13315, "udt_catalog udt_schema udt_name domain_catalog domain_schema domain_name name", nil),
		standard("domains", 13320, `domain_catalog domain_schema domain_name name, data_type varchar, character_maximum_length
			character_octet_length int4, character_set_catalog character_set_schema character_set_name collation_catalog
			collation_schema collation_name name, numeric_precision numeric_precision_radix numeric_scale
			datetime_precision int4, interval_type varchar, interval_precision int4, domain_default varchar, udt_catalog
			udt_schema udt_name scope_catalog scope_schema scope_name name, maximum_cardinality int4, dtd_identifier name`, nil),
		standard("routine_column_usage", 13348, `specific_catalog specific_schema specific_name routine_catalog routine_schema routine_name table_catalog
			table_schema table_name column_name name`, nil),
		standard("routine_routine_usage", 13362, "specific_catalog specific_schema specific_name routine_catalog routine_schema routine_name name", nil),
		standard("routine_sequence_usage", 13367, `specific_catalog specific_schema specific_name routine_catalog routine_schema routine_name sequence_catalog
			sequence_schema sequence_name name`, nil),
		standard("routine_table_usage", 13372, `specific_catalog specific_schema specific_name routine_catalog routine_schema routine_name table_catalog
			table_schema table_name name`, nil),
		standard("transforms", 13430, `udt_catalog udt_schema udt_name specific_catalog specific_schema specific_name group_name name, transform_type
			varchar`, nil),
		standard("triggered_update_columns", 13435, `trigger_catalog trigger_schema trigger_name event_object_catalog event_object_schema event_object_table
			event_object_column name`, nil),
		standard("triggers", 13440, `trigger_catalog trigger_schema trigger_name name, event_manipulation varchar, event_object_catalog
			event_object_schema event_object_table name, action_order int4, action_condition action_statement
			action_orientation action_timing varchar, action_reference_old_table action_reference_new_table
			action_reference_old_row action_reference_new_row name, created timestamptz`, nil),
		standard("user_defined_types", 13463, `user_defined_type_catalog user_defined_type_schema user_defined_type_name name, user_defined_type_category
			is_instantiable is_final ordering_form ordering_category varchar, ordering_routine_catalog
			ordering_routine_schema ordering_routine_name name, reference_type data_type varchar, character_maximum_length
			character_octet_length int4, character_set_catalog character_set_schema character_set_name collation_catalog
			collation_schema collation_name name, numeric_precision numeric_precision_radix numeric_scale
			datetime_precision int4, interval_type varchar, interval_precision int4, source_dtd_identifier
			ref_dtd_identifier name`, nil),
		standard("view_routine_usage", 13473, "table_catalog table_schema table_name specific_catalog specific_schema specific_name name", nil),
	}...)
}
