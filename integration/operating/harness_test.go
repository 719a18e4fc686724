package operating

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"go.uber.org/goleak"

	"pghbase/internal/gateway"
	"pghbase/internal/gateway/gatewaytest"
	"pghbase/internal/session"
	"pghbase/internal/testenv"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const sleep = "SELECT pg_sleep(600)"

func start(t *testing.T, c session.Config) string {
	return gatewaytest.Start(t, gateway.Config{Sessions: c}).URL()
}

// as returns the URL of a user whose password is p.
func as(address, user string) string {
	u, _ := url.Parse(address)
	u.User = url.UserPassword(user, "p")
	return u.String()
}

type client struct {
	t *testing.T
	*pgconn.PgConn
}

func connect(t *testing.T, address string) client {
	return client{t, testenv.Connect(t, address).PgConn()}
}

// ask returns the rows of the last statement, or the SQLSTATE and the message.
func (c client) ask(format string, args ...any) string {
	results, err := c.Exec(c.t.Context(), fmt.Sprintf(format, args...)).ReadAll()
	if e, ok := err.(*pgconn.PgError); ok { //nolint:errorlint // ReadAll returns it bare
		return e.Code + " " + e.Message
	} else if err != nil {
		return err.Error()
	}
	var lines []string
	for _, result := range results[max(0, len(results)-1):] {
		for _, row := range result.Rows {
			lines = append(lines, strings.Trim(fmt.Sprintf("%s", row), "[]"))
		}
	}
	return strings.Join(lines, "\n")
}

// want takes an answer that ends in three dots for the start of one.
func (c client) want(want, format string, args ...any) {
	c.t.Helper()
	got := c.ask(format, args...)
	if start, open := strings.CutSuffix(want, "..."); got != want && (!open || !strings.HasPrefix(got, start)) {
		c.t.Fatalf("%.200s\n got %.500s\nwant %s", fmt.Sprintf(format, args...), got, want)
	}
}

// await asks until it gets the answer.
func (c client) await(want, format string, args ...any) {
	c.t.Helper()
	for began := time.Now(); c.ask(format, args...) != want; time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			c.want(want, format, args...)
		}
	}
}

// inBackground returns a function that waits for the answer.
func (c client) inBackground(sql string) func() string {
	answer := make(chan string, 1)
	go func() { answer <- c.ask("%s", sql) }()
	return func() string { return <-answer }
}
