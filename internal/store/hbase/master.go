package hbase

import (
	"context"
	"math/rand/v2"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"pghbase/internal/pgerr"
	"pghbase/internal/sleep"
)

// askMaster makes a call that is safe to repeat, to whichever master is active.
func (s *Store) askMaster(ctx context.Context, name string, question, answer proto.Message) error {
	body, err := proto.Marshal(question)
	if err != nil {
		return err
	}
	return s.retry(ctx, func() error {
		sv, err := s.activeMaster(ctx)
		if err != nil {
			return err
		}
		err = sv.call(ctx, method{name: name}, &request{message: body}, nil, func(body []byte) error {
			if proto.Unmarshal(body, answer) != nil {
				return errMalformed
			}
			return nil
		})
		if faultOf(err).remedy != giveUp {
			s.master.CompareAndSwap(sv, nil)
		}
		return err
	})
}

// raw wraps a hand-written message, for the calls that gohbase has no types for.
func raw(m message) proto.Message {
	wrapper := new(pb.EmptyMsg)
	wrapper.ProtoReflect().SetUnknown([]byte(m))
	return wrapper
}

// tellMaster is askMaster for such calls.
func (s *Store) tellMaster(ctx context.Context, name string, question message) ([]byte, error) {
	var answer pb.EmptyMsg
	err := s.askMaster(ctx, name, raw(question), &answer)
	return answer.ProtoReflect().GetUnknown(), err
}

func (s *Store) activeMaster(ctx context.Context) (*server, error) {
	if sv := s.master.Load(); sv != nil {
		return sv, nil
	}
	address, err := s.lookUp(ctx, masterZnode)
	if err != nil {
		return nil, err
	}
	sv := s.server(endpoint{masterService, address})
	s.master.Store(sv)
	return sv, nil
}

// nonce lets a master know a request that it has seen, which makes it safe to repeat.
func nonce() *uint64 { return new(rand.Uint64() | 1) }

// runProcedure makes a call that starts a procedure, and waits for that to end.
func (s *Store) runProcedure(ctx context.Context, name string, question proto.Message) error {
	var started pb.CreateTableResponse // every such reply is the procedure's id alone
	if err := s.askMaster(ctx, name, question, &started); err != nil {
		return err
	}
	for pause := firstPause; ; pause = min(pause+pause/4, maxPause) {
		var result pb.GetProcedureResultResponse
		if err := s.askMaster(ctx, "getProcedureResult", &pb.GetProcedureResultRequest{ProcId: new(started.GetProcId())}, &result); err != nil {
			return err
		}
		switch thrown := result.GetException().GetGenericException(); {
		case thrown != nil:
			return newException(thrown.GetClassName(), thrown.GetMessage()).fault(masterService.role)
		case result.GetState() == pb.GetProcedureResultResponse_FINISHED:
			return nil
		case result.GetState() == pb.GetProcedureResultResponse_NOT_FOUND:
			return pgerr.New(pgerr.StatementCompletionUnknown, "the HBase master has no record of its %s procedure", name)
		}
		if err := sleep.For(ctx, pause); err != nil {
			return err
		}
	}
}
