package pgwire

import (
	"context"
	"crypto/subtle"
	"errors"
	"log/slog"
	"math"
	"net"
	"sync"
	"time"

	"pghbase/internal/jobs"
	"pghbase/internal/pgerr"
	"pghbase/internal/session"
)

// Limits bound what clients may ask of a server.
type Limits struct {
	// Connections is the most sessions that may be open at once.
	Connections int
	// MessageBytes is the largest message of a client that has logged in.
	MessageBytes int
	// Login is how long a client has from connecting to being logged in.
	Login time.Duration
}

// Config is what a server serves.
type Config struct {
	Database *jobs.Database
	Limits
	// Verifier, if set, stands in for the superuser's stored one.
	Verifier string
	// TLS is nil if it is not offered.
	TLS *TLS
}

// DefaultLimits are the limits that the manual states.
var DefaultLimits = Limits{Connections: session.MaxSessions, MessageBytes: 64 << 20, Login: 30 * time.Second}

const (
	// watchInterval is how often busy connections are checked for a client that has gone.
	watchInterval = 250 * time.Millisecond
	// acceptPause is the wait after a failed accept, as when descriptors run out.
	acceptPause = 100 * time.Millisecond
)

var errShutdown = pgerr.New(pgerr.AdminShutdown, "terminating connection due to administrator command")

type server struct {
	Config

	mu       sync.Mutex
	sockets  map[*socket]struct{}
	sessions map[int32]*conn
	lastID   int32
}

// Serve answers clients until ctx ends. Then it closes the listener, cancels
// running statements, rolls back open transactions, and waits for all of that.
func Serve(ctx context.Context, listener net.Listener, config Config) {
	s := &server{Config: config, sockets: map[*socket]struct{}{}, sessions: map[int32]*conn{}}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	running.Go(func() {
		s.watch(ctx)
		_ = listener.Close()
	})
	for {
		client, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			slog.Warn("could not accept a connection", "error", err)
			time.Sleep(acceptPause)
			continue
		}
		running.Go(func() { s.serve(ctx, client) })
	}
}

func (s *server) serve(ctx context.Context, client net.Conn) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	sock := &socket{conn: client, gone: end}
	defer context.AfterFunc(ctx, sock.interrupt)()

	s.mu.Lock()
	s.sockets[sock] = struct{}{}
	s.mu.Unlock()
	newConn(ctx, s, sock).serve()
	s.mu.Lock()
	delete(s.sockets, sock)
	s.mu.Unlock()
	sock.close()
}

// watch is the one timer of the server, which spares each statement its own.
func (s *server) watch(ctx context.Context) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		s.mu.Lock()
		for sock := range s.sockets {
			sock.watchIfBusy()
		}
		s.mu.Unlock()
	}
}

// register gives c a process ID, under which cancel requests find it.
func (s *server) register(c *conn) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.sessions) >= s.Connections {
		return pgerr.New(pgerr.TooManyConnections, "sorry, too many clients already").
			WithDetail("The limit is %d connections.", s.Connections)
	}
	for c.id == 0 || s.sessions[c.id] != nil {
		s.lastID = s.lastID%math.MaxInt32 + 1
		c.id = s.lastID
	}
	s.sessions[c.id] = c
	return nil
}

func (s *server) unregister(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sessions, c.id)
}

// cancel stops the statement of the session with this ID, if the key is its own.
func (s *server) cancel(id int32, key []byte) {
	s.mu.Lock()
	c := s.sessions[id]
	s.mu.Unlock()
	if c != nil && subtle.ConstantTimeCompare(c.key[:], key) == 1 {
		c.canceller.Cancel()
	}
}
