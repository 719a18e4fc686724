package hbase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"pghbase/internal/pgerr"
	"pghbase/internal/sleep"
)

// remedy is what may cure a fault.
type remedy uint8

const (
	giveUp    remedy = iota
	resend           // try the same server again
	relocate         // find the region again
	reconnect        // as relocate, but with little patience: the server does not answer, or is failing
)

// fault is a coded error, with what is needed to decide on another attempt.
type fault struct {
	error
	remedy remedy
	// mayHaveRun is false only if the request is known to have changed nothing.
	mayHaveRun bool
	// waited is how long the failed attempt is known to have taken.
	waited time.Duration
	// class is the simple name of the server's exception, if there was one.
	class string
	// down is the server that does not answer, if another might take over from it.
	down endpoint
}

func (f *fault) Unwrap() error { return f.error }

// faultOf takes any other error to be final, and to have come before sending.
func faultOf(err error) fault {
	if f, ok := errors.AsType[*fault](err); ok {
		return *f
	}
	return fault{error: err}
}

const (
	kerberosHint = "Give --principal and --keytab, or run kinit and give --hbase-conf."
	tlsHint      = "Give --hbase-conf, or --hbase-truststore and --hbase-keystore."
)

var errHungUp = errors.New("the server hung up")

func unknownHost(err error) bool {
	lookup, ok := errors.AsType[*net.DNSError](err)
	return ok && lookup.IsNotFound
}

func unreachable(what string, cause error, began time.Time) *fault {
	if op, ok := errors.AsType[*net.OpError](cause); ok {
		cause = op.Err // the rest repeats the address
	}
	hint := "Check that it is running, and that no firewall is in the way."
	if lookup, ok := errors.AsType[*net.DNSError](cause); ok {
		hint = fmt.Sprintf("The name %s does not resolve on this machine. Add it to DNS or to /etc/hosts.", lookup.Name)
	} else if errors.Is(cause, io.EOF) || errors.Is(cause, syscall.ECONNRESET) {
		cause, hint = errHungUp, "A server that requires TLS does that to a plain client. pghbase doctor can tell."
	}
	return &fault{
		error:  pgerr.New(pgerr.UnableToConnect, "could not connect to %s: %w", what, cause).WithHint("%s", hint),
		remedy: reconnect, waited: time.Since(began),
	}
}

func tableNotFound(table string) error {
	return pgerr.New(pgerr.FDWTableNotFound, "HBase table %q does not exist", table)
}

func familyNotFound(family, table string) *pgerr.Error {
	return pgerr.New(pgerr.FDWColumnNameNotFound, "column family %q does not exist in HBase table %q", family, table)
}

// exception is what a server threw.
type exception struct{ class, text string }

func (e *exception) Error() string { return e.text }

// parseException reads an ExceptionResponse or a NameBytesPair: both have the
// class and then the stack trace.
func parseException(data []byte) *exception {
	var class, trace []byte
	for f := (fields{rest: data}); f.next(); {
		switch f.number {
		case 1:
			class = f.bytes
		case 2:
			trace = f.bytes
		}
	}
	return newException(string(class), string(trace))
}

func newException(class, trace string) *exception {
	const maxText = 500
	text, _, _ := strings.Cut(trace, "\n")
	for strings.HasPrefix(text, class+": ") {
		text = text[len(class)+2:]
	}
	class = class[strings.LastIndexByte(class, '.')+1:]
	text = class + ": " + text[:min(len(text), maxText)]
	return &exception{class, strings.ToValidUTF8(text, "?")}
}

// refusals are the exceptions that a server throws before it changes anything.
// After any other, a write's outcome is unknown.
var refusals = map[string]struct {
	remedy remedy
	code   pgerr.Code
}{
	"NotServingRegionException":      {relocate, pgerr.FDWError},
	"RegionMovedException":           {relocate, pgerr.FDWError},
	"RegionOpeningException":         {relocate, pgerr.FDWError},
	"WrongRegionException":           {relocate, pgerr.FDWError},
	"ServerNotRunningYetException":   {relocate, pgerr.FDWError},
	"RegionServerStoppedException":   {relocate, pgerr.FDWError},
	"RegionServerAbortedException":   {relocate, pgerr.FDWError},
	"MasterNotRunningException":      {relocate, pgerr.FDWError},
	"MasterStoppedException":         {relocate, pgerr.FDWError},
	"PleaseHoldException":            {resend, pgerr.FDWError},
	"RegionTooBusyException":         {resend, pgerr.FDWError},
	"CallQueueTooBigException":       {resend, pgerr.FDWError},
	"CallDroppedException":           {resend, pgerr.FDWError},
	"RpcThrottlingException":         {resend, pgerr.FDWError},
	"MultiActionResultTooLarge":      {resend, pgerr.FDWError},
	"UnknownScannerException":        {resend, pgerr.FDWError},
	"ScannerResetException":          {resend, pgerr.FDWError},
	"LeaseException":                 {resend, pgerr.FDWError},
	"OutOfOrderScannerNextException": {resend, pgerr.FDWError},
	"FailedSanityCheckException":     {giveUp, pgerr.FDWError},
	"SpaceLimitingException":         {giveUp, pgerr.FDWError},
	"NoSuchColumnFamilyException":    {giveUp, pgerr.FDWColumnNameNotFound},
	"AccessDeniedException":          {giveUp, pgerr.InsufficientPrivilege},
	"RequestTooBigException":         {giveUp, pgerr.ProgramLimitExceeded},
	"RowTooBigException":             {giveUp, pgerr.ProgramLimitExceeded},
}

// mishaps are what a server throws when its disks, its log or its own life fail under
// a call. HBase's client tries again after them, but a write may have been logged.
var mishaps = []string{
	"IOException", "HBaseIOException", "InterruptedIOException", "TimeoutIOException", "ClosedChannelException",
	"DamagedWALException", "WALClosedException", "WALSyncTimeoutIOException", "FailedSyncBeforeLogCloseException",
	"DroppedSnapshotException", "RemoteException", "BlockMissingException",
}

var missingFamily = regexp.MustCompile(`Column family (.*?) does not exist in region ([^,]*),`)

func (e *exception) fault(thrower string) *fault {
	refusal, known := refusals[e.class]
	if !known {
		refusal.code = pgerr.FDWError
	}
	if slices.Contains(mishaps, e.class) {
		refusal.remedy = reconnect
	}
	err := pgerr.New(refusal.code, "%s: %s", thrower, e.text)
	switch e.text {
	case "AccessDeniedException: Authentication is required":
		err = pgerr.New(pgerr.InvalidAuthorization, "%s requires Kerberos", thrower).WithHint(kerberosHint)
	case "DoNotRetryIOException: region is read only":
		err, known = pgerr.New(pgerr.ReadOnlySQLTransaction, "%s: the HBase table is read-only", thrower), true
	}
	if names := missingFamily.FindStringSubmatch(e.text); names != nil {
		err = familyNotFound(names[1], names[2])
	}
	return &fault{error: err, remedy: refusal.remedy, mayHaveRun: !known, class: e.class}
}

// retrier paces the attempts at one piece of work. Its zero value has seen no failure.
type retrier struct {
	failingSince, unreachableSince time.Time
	pause                          time.Duration
}

const (
	firstPause = 5 * time.Millisecond
	maxPause   = 500 * time.Millisecond
)

// wait returns nil when it is time for another attempt after err, and otherwise
// the error to report.
func (r *retrier) wait(ctx context.Context, s *Store, err error) error {
	f := faultOf(err)
	if f.remedy == giveUp {
		return err
	}
	began := time.Now().Add(-f.waited)
	if r.failingSince.IsZero() {
		r.failingSince = began
	}
	if f.remedy != reconnect {
		r.unreachableSince = time.Time{}
	} else if r.unreachableSince.IsZero() {
		r.unreachableSince = began
	}
	if time.Since(r.failingSince) >= s.config.RetryTimeout {
		return err
	}
	if f.remedy == reconnect && time.Since(r.unreachableSince) >= s.config.ConnectTimeout {
		if !s.hasSuccessor(ctx, f.down) {
			return cmp.Or(ctx.Err(), err)
		}
		r.unreachableSince = time.Now()
	}
	pause := r.pause
	r.pause = min(max(2*pause, firstPause), maxPause)
	return sleep.For(ctx, pause)
}

// retry repeats an attempt until it succeeds or there is no hope.
func (s *Store) retry(ctx context.Context, attempt func() error) error {
	var r retrier
	for {
		err := attempt()
		if err == nil {
			return nil
		}
		if err := r.wait(ctx, s, err); err != nil {
			return err
		}
	}
}
