package datetime

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// abbreviation is a short name for an offset, in seconds east, or for a place
// whose offset has changed under the one name.
type abbreviation struct {
	offset int64
	summer bool
	place  func() Zone
}

func (a abbreviation) zone() Zone {
	if a.place != nil {
		return a.place()
	}
	return FixedZone(a.offset)
}

// EachAbbreviation visits those that input may have, in order and in upper case.
func EachAbbreviation(visit func(name string, zone Zone, summer bool)) {
	for _, name := range slices.Sorted(maps.Keys(abbreviations)) {
		visit(strings.ToUpper(name), abbreviations[name].zone(), abbreviations[name].summer)
	}
}

func placeAbbreviation(zone, only string) abbreviation {
	return abbreviation{place: sync.OnceValue(func() Zone {
		return (&history{location: findLocation([]byte(zone)), only: only}).zone()
	})}
}

var abbreviations = func() map[string]abbreviation {
	// The keys are minutes east of UTC.
	standard := map[int64]string{
		-600: "hst taht", -570: "mart", -540: "akst gamt", -480: "pst", -420: "mst", -360: "cst galt", //nolint:misspell // TAHT is Tahiti
		-300: "act cot est pet", -240: "amt ast bot", -210: "nft nst", -180: "bra brt gft pmst uyt wgt", -120: "fnt",
		-60: "azot egt", 0: "gmt uct ut utc wet z zulu", 60: "cet met mez wat", 120: "eet ist sast", 180: "eat fet",
		210: "irt", 240: "mut ret sct", 270: "aft", 300: "mvt pkt tft tjt uzt", 345: "npt", 360: "almt bdt btt xjt",
		390: "mmt", 420: "cxt ict wast", 480: "awst bnt bort cct hkt myt pht", 525: "acwst", 540: "jayt jst kst pwt",
		570: "acst cast", 600: "aest chut ddut ligt mpt pgt trut yapt", 630: "lhst", 660: "pont vut",
		720: "fjt gilt mht nzst nzt tvt wakt wft", 765: "chast", 780: "tot",
	}
	summer := map[int64]string{
		-480: "akdt", -420: "pdt", -360: "mdt", -300: "cdt", -240: "edt", -180: "adt clst pyst", -150: "ndt",
		-120: "brst pmdt uyst wgst", -60: "fnst", 0: "azost egst", 60: "bst wetdst",
		120: "bdst cest cetdst mest mesz metdst", 180: "eest eetdst idt", 240: "msd", 300: "must",
		360: "kgst pkst uzst yekst", 420: "almst", 480: "wadt", 540: "awsst ulast wdt", 600: "kdt",
		630: "acdt acsst cadt sadt", 660: "aedt aesst", 780: "fjst nzdt", 825: "chadt",
	}
	all := map[string]abbreviation{
		"art": placeAbbreviation("America/Argentina/Buenos_Aires", ""), "msk": placeAbbreviation("Europe/Moscow", "MSK"),
		"sgt": placeAbbreviation("Asia/Singapore", ""), "vet": placeAbbreviation("America/Caracas", ""),
	}
	for i, table := range []map[int64]string{standard, summer} {
		for minutes, names := range table {
			for name := range strings.FieldsSeq(names) {
				all[name] = abbreviation{offset: 60 * minutes, summer: i == 1}
			}
		}
	}
	return all
}()
