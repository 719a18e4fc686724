// Package catalogs holds pg_catalog and information_schema to PostgreSQL's: the same
// definitions go to both servers, and then the same questions, by SQL and by psql.
package catalogs
