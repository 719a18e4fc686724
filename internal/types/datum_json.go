package types

import (
	"encoding/json"
	"math"
)

// storedDatum holds a float by its bits, since JSON has no NaN or infinity.
type storedDatum struct {
	Null  bool   `json:",omitempty"`
	Int   int64  `json:",omitempty"`
	Float uint64 `json:",omitempty"`
	Bytes []byte `json:",omitzero"`
}

// MarshalJSON keeps the value exactly, for the catalog.
func (d Datum) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedDatum{d.Null, d.Int, math.Float64bits(d.Float), d.Bytes})
}

// UnmarshalJSON undoes MarshalJSON.
func (d *Datum) UnmarshalJSON(data []byte) error {
	var s storedDatum
	err := json.Unmarshal(data, &s)
	*d = Datum{s.Null, s.Int, math.Float64frombits(s.Float), s.Bytes}
	return err
}
