CREATE USER @ann PASSWORD 'x' CREATEROLE
CREATE USER @bob
CREATE ROLE @staff NOCREATEDB NOREPLICATION NOBYPASSRLS
CREATE ROLE @boss SUPERUSER
CREATE ROLE @bob
CREATE ROLE pg_mine
CREATE ROLE public
CREATE ROLE @x LOGIN NOLOGIN
CREATE ROLE @x CONNECTION LIMIT -2
CREATE ROLE @x VALID UNTIL 'soon'
CREATE ROLE @x IN ROLE @nobody
CREATE ROLE @empty PASSWORD ''
ALTER ROLE @nobody LOGIN
ALTER ROLE pg_read_all_data LOGIN
DROP ROLE @nobody
DROP ROLE IF EXISTS @nobody, @empty
DROP ROLE pg_read_all_data
DROP ROLE CURRENT_USER
BEGIN; CREATE ROLE @x; ROLLBACK
DROP ROLE @x

-- Who may manage whom.
as @bob
CREATE ROLE @x
DROP ROLE @staff
ALTER ROLE @bob PASSWORD 'new'
ALTER ROLE CURRENT_USER PASSWORD NULL
ALTER ROLE @ann PASSWORD 'new' -- code
ALTER ROLE @bob CREATEROLE -- code
ALTER ROLE @bob SUPERUSER -- code
ALTER ROLE @bob PASSWORD 'new' VALID UNTIL 'infinity' -- code
ALTER ROLE @bob CONNECTION LIMIT 5 -- code
ALTER ROLE @bob SET work_mem = '8MB'
ALTER ROLE @ann SET work_mem = '8MB' -- code
ALTER ROLE @bob SET work_mem = 'much'
ALTER ROLE @bob SET nothing = 1
ALTER ROLE @bob SET server_version = 1
ALTER ROLE @bob RESET ALL
ALTER ROLE @staff RENAME TO @x
GRANT @staff TO @bob
GRANT pg_read_all_data TO @bob
ALTER GROUP @staff ADD USER @bob -- code
as @ann
CREATE ROLE @x SUPERUSER
CREATE ROLE @x IN ROLE @boss
CREATE ROLE @x ROLE @bob
ALTER ROLE @x RENAME TO @y
ALTER ROLE @y RENAME TO @bob
ALTER ROLE @ann RENAME TO @z -- code
ALTER ROLE @y LOGIN PASSWORD 'y'
ALTER ROLE @y SUPERUSER -- code
ALTER ROLE @boss PASSWORD 'mine' -- code
ALTER ROLE @boss SET work_mem = '8MB'
ALTER ROLE @boss RENAME TO @z
GRANT @boss TO @ann
DROP ROLE @boss
DROP ROLE @ann
DROP ROLE @y

-- Membership.
as admin
CREATE ROLE @cal NOINHERIT
CREATE ROLE @all
CREATE TABLE t (a int)
GRANT SELECT ON t TO @all
GRANT @all TO @staff
GRANT @staff TO @bob, @cal
GRANT @staff TO @bob
GRANT @bob TO @all
GRANT @bob TO @bob
GRANT @staff TO public
REVOKE @all FROM @bob
as @bob
TABLE t
GRANT @staff TO @ann
SET ROLE @ann
SET ROLE @nobody
SET ROLE @all
SELECT current_user, session_user, current_setting('role'), current_setting('is_superuser')
RESET ALL
SELECT current_user
RESET ROLE
BEGIN; SET LOCAL ROLE @staff; SELECT current_role
COMMIT; SELECT current_user
BEGIN; SET ROLE @staff; ROLLBACK
SELECT current_user
SELECT set_config('role', '@boss', false)
SET is_superuser = on
as @cal
TABLE t
SET ROLE @staff
TABLE t
SET ROLE NONE
TABLE t
as admin
GRANT @staff TO @bob WITH ADMIN OPTION
as @bob
GRANT @staff TO @ann
REVOKE @staff FROM @ann
as admin
REVOKE ADMIN OPTION FOR @staff FROM @bob
as @bob
GRANT @staff TO @ann
TABLE t
as admin
ALTER GROUP @staff DROP USER @bob
SET ROLE @bob
SHOW is_superuser
TABLE t
DISCARD ALL
SHOW is_superuser
DROP ROLE @staff
as @cal
SET ROLE @all
