// Package timeline reads entities as the Timeline Server v1 gives them. Tez's simple history has nearly the same form.
package timeline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"diag/collectors/internal/transport"
)

const (
	base = "/ws/v1/timeline/"
	// pageSize keeps a reply to a few megabytes, as the server builds it in memory.
	pageSize = 1000
	// maxPages is two million entities.
	maxPages = 2000
)

// Lenient takes the JSON that Hadoop's libraries write.
var Lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Entity is what is known of one application, DAG, vertex, task, attempt or Hive query.
type Entity struct {
	ID      string                    `json:"entity"`
	Type    string                    `json:"entitytype"`
	StartMS int64                     `json:"starttime"`
	Events  []Event                   `json:"events"`
	Info    map[string]jsontext.Value `json:"otherinfo"`
	Filters map[string]jsontext.Value `json:"primaryfilters"`
	// Related is given in this form only by the simple history.
	Related []struct {
		ID   string `json:"entity"`
		Type string `json:"entitytype"`
	} `json:"relatedEntities"`
}

// Event has its time in Timestamp if the server gave it, and otherwise in TS.
type Event struct {
	Type      string                    `json:"eventtype"`
	Timestamp int64                     `json:"timestamp"`
	TS        int64                     `json:"ts"`
	Info      map[string]jsontext.Value `json:"eventinfo"`
}

// Text is a string without its quotes, the last string of a list, or any other value as it stands.
func Text(value jsontext.Value) []byte {
	switch value.Kind() {
	case '"':
		text, _ := jsontext.AppendUnquote(nil, value) // it replaces what is not UTF-8
		return text
	case '[':
		var list []string
		if json.Unmarshal(value, &list, Lenient) == nil && len(list) > 0 {
			return []byte(list[len(list)-1])
		}
	case 'n':
		return nil
	}
	return value
}

var (
	entityType = regexp.MustCompile(`"entitytype"\s*:\s*"(?:TEZ_|HIVE_QUERY_ID)|"entity"\s*:\s*"tez_app`)
	listStart  = regexp.MustCompile(`^\s*\{\s*"entities"\s*:\s*\[`)
	replyStart = regexp.MustCompile(`^\s*\{\s*"(?:starttime|otherinfo|events)"\s*:`)
)

// Looks reports whether a file that starts with head holds entities.
func Looks(head []byte) bool {
	isJSON := bytes.HasPrefix(bytes.TrimSpace(head), []byte("{"))
	return isJSON && entityType.Match(head) || replyStart.Match(head) && bytes.Contains(head, []byte(`\"queryText\"`))
}

// Read visits the entities of a saved reply that starts with head, as far as it goes.
func Read(r io.Reader, head []byte, visit func(*Entity)) error {
	const maxEntityBytes = 256 << 20
	if listStart.Match(head) {
		return readList(r, visit)
	}
	var e Entity
	if err := json.UnmarshalRead(io.LimitReader(r, maxEntityBytes), &e, Lenient); err != nil {
		return fmt.Errorf("the Timeline Server's reply is cut off or damaged: %w", err)
	}
	visit(&e)
	return nil
}

func readList(r io.Reader, visit func(*Entity)) error {
	in := jsontext.NewDecoder(r, Lenient)
	for _, kind := range []jsontext.Kind{'{', '"', '['} {
		if token, err := in.ReadToken(); err != nil || token.Kind() != kind {
			return errors.New("this is no list of the Timeline Server's entities")
		}
	}
	for in.PeekKind() != ']' {
		var e Entity
		if err := json.UnmarshalDecode(in, &e); err != nil {
			return fmt.Errorf("the list is cut off or damaged: %w", err)
		}
		visit(&e)
	}
	return nil
}

// Server is a Timeline Server.
type Server struct{ *transport.Service }

// Ping checks that it answers.
func (s Server) Ping(ctx context.Context) error {
	return s.Search(ctx, "TEZ_APPLICATION", url.Values{"primaryFilter": {"user:-"}}, func(*Entity) {})
}

// Entity returns one by its id.
func (s Server) Entity(ctx context.Context, kind, id string) (*Entity, error) {
	var e Entity
	err := s.Decode(ctx, base+kind+"/"+url.PathEscape(id), nil, func(reply []byte) error {
		return json.Unmarshal(reply, &e, Lenient)
	})
	return &e, err
}

// Search visits those that match, a page at a time. Each page starts with the last entity of the one before.
func (s Server) Search(ctx context.Context, kind string, query url.Values, visit func(*Entity)) error {
	query = maps.Clone(query)
	query.Set("limit", strconv.Itoa(pageSize))
	for range maxPages {
		count, last := 0, ""
		err := s.Decode(ctx, base+kind, query, func(reply []byte) error {
			return readList(bytes.NewReader(reply), func(e *Entity) {
				count, last = count+1, e.ID
				visit(e)
			})
		})
		if err != nil || count < pageSize || last == query.Get("fromId") {
			return err
		}
		query.Set("fromId", last)
	}
	return fmt.Errorf("the Timeline Server lists more than the limit of %d entities", maxPages*pageSize)
}
