package pgwire

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"pghbase/internal/pgerr"
	"pghbase/internal/session"
)

// parseLogin reads the parameters of a start-up packet. A setting that is a
// parameter of its own overrides one in "options".
func parseLogin(parameters map[string]string) (session.Login, error) {
	login := session.Login{User: parameters["user"], Database: cmp.Or(parameters["database"], parameters["user"])}
	if login.User == "" {
		return login, pgerr.New(pgerr.InvalidAuthorization, "no PostgreSQL user name specified in startup packet")
	}
	var err error
	if login.Settings, err = parseOptions(parameters["options"]); err != nil {
		return login, err
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		switch value := parameters[name]; name {
		case "user", "database", "options":
		case "replication":
			if !slices.Contains([]string{"false", "off", "no", "0"}, value) {
				return login, pgerr.Unsupported("replication")
			}
		default:
			login.Settings = append(login.Settings, session.Setting{Name: name, Value: value})
		}
	}
	return login, nil
}

// parseOptions reads switches of the forms "-c name=value" and "--name=value".
func parseOptions(options string) ([]session.Setting, error) {
	var settings []session.Setting
	for words := splitOptions(options); len(words) > 0; words = words[1:] {
		word := words[0]
		if word == "-c" && len(words) > 1 {
			words = words[1:]
			word += words[0]
		}
		if !strings.HasPrefix(word, "-c") && !strings.HasPrefix(word, "--") {
			return nil, pgerr.New(pgerr.SyntaxError, "invalid command-line argument for server process: %s", word).
				WithHint("Write each setting as -c name=value.")
		}
		name, value, ok := strings.Cut(word[2:], "=")
		if !ok {
			return nil, pgerr.New(pgerr.SyntaxError, "-c %s requires a value", name)
		}
		settings = append(settings, session.Setting{Name: strings.ReplaceAll(name, "-", "_"), Value: value})
	}
	return settings, nil
}

// splitOptions splits at white space. A backslash takes the next byte as it is.
func splitOptions(options string) []string {
	var words []string
	var word []byte
	for i := 0; i <= len(options); i++ {
		switch {
		case i == len(options) || strings.IndexByte(" \t\n\r\f\v", options[i]) >= 0:
			if len(word) > 0 {
				words, word = append(words, string(word)), word[:0]
			}
		case options[i] == '\\' && i+1 < len(options):
			i++
			fallthrough
		default:
			word = append(word, options[i])
		}
	}
	return words
}
