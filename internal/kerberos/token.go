package kerberos

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"

	"pghbase/internal/pgerr"
)

// A wrap token starts with 05 04, flags, FF, the count of extra bytes (2), by how
// much the rest is rotated (2), and a sequence number (8).
const (
	flagsAt, extraAt, rotationAt, sequenceAt = 2, 4, 6, 8

	flagFromServer, flagSealed, flagSubkey = 1, 2, 4
)

func violation(text string) error { return pgerr.New(pgerr.ProtocolViolation, "%s", text) }

var (
	errBadToken   = violation("a Kerberos token is malformed")
	errUnsealed   = violation("a reply is not encrypted, though privacy was agreed")
	errSignature  = violation("a reply has a bad Kerberos signature")
	errOutOfOrder = violation("a reply has a bad Kerberos sequence number")
)

func (s *Session) signatureBytes() int { return s.cipher.GetHMACBitLength() / 8 }

// wrap signs a message, and encrypts it under Privacy.
func (s *Session) wrap(message []byte) ([]byte, error) {
	sequence := s.sent
	s.sent++
	if s.Protection != Privacy {
		t := gssapi.WrapToken{Flags: s.subkey, EC: uint16(s.signatureBytes()), SndSeqNum: sequence, Payload: message}
		if err := t.SetCheckSum(s.key, keyusage.GSSAPI_INITIATOR_SEAL); err != nil {
			return nil, err
		}
		return t.Marshal()
	}
	header := binary.BigEndian.AppendUint64([]byte{5, 4, s.subkey | flagSealed, gssapi.FillerByte, 0, 0, 0, 0}, sequence)
	_, sealed, err := s.cipher.EncryptMessage(s.key.KeyValue, slices.Concat(message, header), keyusage.GSSAPI_INITIATOR_SEAL)
	return append(header, sealed...), err
}

// unwrap returns the message in the server's next token.
func (s *Session) unwrap(token []byte) (message []byte, err error) {
	if len(token) <= gssapi.HdrLen || token[0] != 5 || token[1] != 4 || token[flagsAt]&^flagSealed != flagFromServer|s.subkey {
		return nil, errBadToken
	}
	header, rest := token[:gssapi.HdrLen], token[gssapi.HdrLen:]
	if by := int(binary.BigEndian.Uint16(header[rotationAt:])) % len(rest); by > 0 {
		copy(rest, slices.Concat(rest[by:], rest[:by]))
	}
	clear(header[rotationAt:sequenceAt])
	switch {
	case header[flagsAt]&flagSealed != 0:
		message, err = s.unseal(header, rest)
	case s.Protection == Privacy:
		err = errUnsealed
	default:
		message, err = s.verify(token)
	}
	if err != nil {
		return nil, err
	}
	if binary.BigEndian.Uint64(header[sequenceAt:]) != s.received {
		return nil, errOutOfOrder
	}
	s.received++
	return message, nil
}

// unseal checks the header against the copy that is encrypted after the message.
func (s *Session) unseal(header, sealed []byte) ([]byte, error) {
	plain, err := s.decrypt(sealed, keyusage.GSSAPI_ACCEPTOR_SEAL)
	end := len(plain) - len(header) - int(binary.BigEndian.Uint16(header[extraAt:]))
	if err != nil || end < 0 || !bytes.HasSuffix(plain, header) {
		return nil, errSignature
	}
	return plain[:end], nil
}

func (s *Session) verify(token []byte) ([]byte, error) {
	var t gssapi.WrapToken
	if t.Unmarshal(token, true) != nil {
		return nil, errBadToken
	}
	if genuine, _ := t.Verify(s.key, keyusage.GSSAPI_ACCEPTOR_SEAL); !genuine {
		return nil, errSignature
	}
	return t.Payload, nil
}

// decrypt checks the length first, which the library does not.
func (s *Session) decrypt(sealed []byte, usage uint32) ([]byte, error) {
	if len(sealed) <= s.cipher.GetConfounderByteSize()+s.signatureBytes() {
		return nil, errBadToken
	}
	return s.cipher.DecryptMessage(s.key.KeyValue, sealed, usage)
}
