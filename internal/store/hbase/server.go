package hbase

import (
	"context"
	"errors"
	"sync"
	"time"

	"pghbase/internal/kerberos"
	"pghbase/internal/pgerr"
	"pghbase/internal/store"
)

const (
	maxIdleConns = 32
	// trustIdle is how long an idle connection is taken to be alive.
	trustIdle = time.Second
	// maxKeptBody bounds the buffer that an idle connection holds on to.
	maxKeptBody = 256 << 10
)

// service is a set of methods, one of which does nothing when its request is empty.
type service struct {
	name, role, ping string
	// peers is the znode that lists the servers which could take over from one.
	peers string
}

var (
	clientService = service{"ClientService", "HBase region server", "Multi", "rs"}
	masterService = service{"MasterService", "HBase master", "IsMasterRunning", "backup-masters"}
)

type endpoint struct {
	service service
	address string
}

func (e endpoint) String() string { return e.service.role + " " + e.address }

// server is a pool of connections to one endpoint. It grows with the number of
// calls under way.
type server struct {
	endpoint
	config *Config
	life   context.Context
	// login is nil without Kerberos.
	login *kerberos.Login

	mu   sync.Mutex
	idle []*conn
	// outage is why the server is not worth dialling before outageEnds.
	outage     error
	outageEnds time.Time

	gets getQueue
	// scanning has an item for each scanner that is waiting for a reply.
	scanning chan struct{}
}

// call sends a request exactly once. It appends the reply's cells to the block
// and gives its body, which must not be kept, to parse.
func (sv *server) call(ctx context.Context, m method, r *request, cells *store.Block, parse func(body []byte) error) error {
	c, err := sv.take(ctx, m.once)
	if err != nil {
		return err
	}
	if err = c.exchange(ctx, m, r, cells); err == nil {
		if thrown := c.reply.exception; thrown != nil {
			if thrown.class == "RequestTooBigException" { // after which the server hangs up
				c.close()
			} else {
				sv.put(c)
			}
			return thrown.fault(sv.String())
		}
		err = parse(c.reply.body)
	}
	if err != nil {
		c.abandon()
		return sv.lost(ctx, err)
	}
	sv.put(c)
	return nil
}

// take returns a connection. For a call that cannot be repeated, it first tests
// one that has lain idle: a restart of the server should not leave a write in doubt.
func (sv *server) take(ctx context.Context, once bool) (*conn, error) {
	if err := sv.stopped(ctx); err != nil {
		return nil, err
	}
	sv.mu.Lock()
	last := len(sv.idle) - 1
	if last < 0 {
		outage, ends := sv.outage, sv.outageEnds
		sv.mu.Unlock()
		if time.Now().Before(ends) {
			return nil, &fault{error: outage, remedy: reconnect, down: sv.endpoint}
		}
		return sv.dial(ctx)
	}
	c := sv.idle[last]
	sv.idle[last], sv.idle = nil, sv.idle[:last]
	sv.mu.Unlock()
	if once && time.Since(c.idleSince) > trustIdle {
		return c, sv.ping(ctx, c, time.Now())
	}
	return c, nil
}

func (sv *server) put(c *conn) {
	c.idleSince = time.Now()
	if cap(c.reply.body) > maxKeptBody {
		c.reply.body = nil
	}
	sv.mu.Lock()
	defer sv.mu.Unlock()
	if len(sv.idle) == maxIdleConns || sv.life.Err() != nil {
		c.close()
		return
	}
	sv.idle = append(sv.idle, c)
}

func (sv *server) dropIdle() {
	sv.mu.Lock()
	defer sv.mu.Unlock()
	for _, c := range sv.idle {
		c.close()
	}
	sv.idle = nil
}

// connect proves that the server answers, and leaves the connection in the pool.
func (sv *server) connect(ctx context.Context) error {
	c, err := sv.dial(ctx)
	if err == nil {
		sv.put(c)
	}
	return err
}

func (sv *server) dial(ctx context.Context) (*conn, error) {
	began := time.Now()
	dialing, cancel := context.WithTimeout(ctx, sv.config.ConnectTimeout)
	defer cancel()
	socket, err := sv.config.Dial(dialing, "tcp", sv.address)
	if err != nil {
		return nil, sv.unreachable(ctx, err, began)
	}
	c := newConn(sv, socket)
	if err := c.open(ctx); err != nil {
		c.close()
		return nil, sv.unreachable(ctx, err, began)
	}
	return c, sv.ping(ctx, c, began)
}

// ping closes the connection unless the server answers on it.
func (sv *server) ping(ctx context.Context, c *conn, began time.Time) error {
	if err := c.exchange(ctx, method{name: sv.service.ping, ping: true}, new(request), nil); err != nil {
		c.close()
		return sv.unreachable(ctx, err, began)
	}
	return nil
}

// stopped returns why the caller or the store no longer wants an answer.
func (sv *server) stopped(ctx context.Context) error {
	if sv.life.Err() != nil {
		return errClosed
	}
	return ctx.Err()
}

var errClosed = pgerr.New(pgerr.AdminShutdown, "the connection to HBase is closed")

// unreachable describes a failure before a request was sent.
func (sv *server) unreachable(ctx context.Context, cause error, began time.Time) error {
	if err := sv.stopped(ctx); err != nil {
		return err
	}
	// Connections that are already secured stay good.
	if ours, ok := errors.AsType[*fault](cause); ok {
		return ours
	}
	if refusal := sv.insecure(cause); refusal != nil {
		return refusal
	}
	sv.dropIdle()
	if thrown, ok := errors.AsType[*exception](cause); ok {
		refusal := thrown.fault(sv.String())
		refusal.mayHaveRun = false
		return refusal
	}
	f := unreachable(sv.String(), cause, began)
	if !unknownHost(cause) {
		f.down = sv.endpoint
	}
	if timeout := sv.config.ConnectTimeout; f.waited >= timeout {
		// The server's regions may have moved long ago. The caller gets a moment
		// more to look for them, in which it will not wait for this server again.
		f.waited = timeout - timeout/5
		sv.mu.Lock()
		defer sv.mu.Unlock()
		sv.outage, sv.outageEnds = f.error, time.Now().Add(timeout/2)
	}
	return f
}

// insecure returns nil unless Kerberos or TLS ended the connection. That is final:
// another try would hide an attack, or a mistake in the settings.
func (sv *server) insecure(cause error) *fault {
	verdict, ok := errors.AsType[*pgerr.Error](cause)
	if !ok {
		if verdict = tlsFailure(cause); verdict == nil {
			return nil
		}
	}
	return &fault{error: pgerr.New(verdict.Code, "%v: %w", sv.endpoint, verdict).WithHint("%s", verdict.Hint)}
}

// lost describes a failure after a request may have been sent.
func (sv *server) lost(ctx context.Context, cause error) error {
	if err := sv.stopped(ctx); err != nil {
		return &fault{error: err, mayHaveRun: true}
	}
	sv.dropIdle()
	if thrown, ok := errors.AsType[*exception](cause); ok {
		return thrown.fault(sv.String())
	}
	if probe, ok := errors.AsType[*fault](cause); ok {
		probe.mayHaveRun = true
		return probe
	}
	if breach := sv.insecure(cause); breach != nil {
		breach.mayHaveRun = true
		return breach
	}
	if errors.Is(cause, errMalformed) {
		return &fault{error: pgerr.New(pgerr.FDWError, "%v sent a %w", sv.endpoint, cause), mayHaveRun: true}
	}
	waited, _ := errors.AsType[silence](cause)
	return &fault{
		error:  pgerr.New(pgerr.ConnectionFailure, "lost the connection to %v: %v", sv.endpoint, cause),
		remedy: relocate, mayHaveRun: true, waited: time.Duration(waited),
	}
}
