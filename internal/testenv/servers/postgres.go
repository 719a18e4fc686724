package servers

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

// Postgres is a throw-away PostgreSQL 15 with the C collation, UTF8 and UTC.
type Postgres struct {
	process
	// URL connects as a superuser. It always has a query part.
	URL string
	dir string
}

// StartPostgres returns once PostgreSQL accepts connections. Its programs are
// looked for in PGHBASE_TEST_POSTGRES_BIN, by default where Debian puts them.
func StartPostgres(ctx context.Context) (*Postgres, error) {
	dir, err := os.MkdirTemp("", "pghbase-postgres-")
	if err != nil {
		return nil, err
	}
	p := &Postgres{dir: dir}
	if err := p.initAndStart(ctx); err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	return p, nil
}

// Stop ends the server and removes its data.
func (p *Postgres) Stop() {
	p.process.Stop()
	_ = os.RemoveAll(p.dir) // It is in the system's temporary directory.
}

func (p *Postgres) initAndStart(ctx context.Context) error {
	owner, err := handOver(p.dir)
	if err != nil {
		return err
	}
	command := func(program string, args ...string) *exec.Cmd {
		bin := cmp.Or(os.Getenv("PGHBASE_TEST_POSTGRES_BIN"), "/usr/lib/postgresql/15/bin")
		cmd := exec.Command(filepath.Join(bin, program), append(args, "-D", "data")...)
		cmd.Dir, cmd.SysProcAttr = p.dir, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
	// A superuser can run programs, so other users of this machine must not get in.
	password := rand.Text()
	if err := os.WriteFile(filepath.Join(p.dir, "password"), []byte(password), 0o644); err != nil {
		return err
	}
	if err := run(command("initdb", "--username=postgres", "--pwfile=password", "--auth=password",
		"--locale=C", "--encoding=UTF8", "--no-sync")); err != nil {
		return err
	}
	var port int
	if err := claimPorts(&port); err != nil {
		return err
	}
	p.URL = fmt.Sprintf("postgres://postgres:%s@%s:%d/postgres?sslmode=disable", password, loopback, port)
	p.process = process{name: "PostgreSQL", log: filepath.Join(p.dir, "postgres.log"), stopSignal: syscall.SIGQUIT,
		cmd: command("postgres", "-h", loopback, "-p", strconv.Itoa(port), "--unix_socket_directories=",
			"--TimeZone=UTC", "--fsync=off", "--full_page_writes=off", "--jit=off", "--max_connections=200",
			"--log_min_messages=fatal", "--log_min_error_statement=panic")}
	return p.start(ctx, func() bool {
		conn, err := pgconn.Connect(ctx, p.URL)
		return err == nil && conn.Close(ctx) == nil
	})
}

// handOver gives dir to the user nobody if we are root, as whom PostgreSQL
// refuses to run. It returns who should run the server, or nil for ourselves.
func handOver(dir string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	var uid, gid int
	if _, err := fmt.Sscan(nobody.Uid+" "+nobody.Gid, &uid, &gid); err != nil {
		return nil, err
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, os.Chown(dir, uid, gid)
}
