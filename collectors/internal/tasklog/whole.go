package tasklog

import (
	"context"
	"errors"
	"io"
	"net/url"
	"regexp"
	"strings"

	"diag/collectors/internal/textfile"
	"diag/collectors/internal/transport"
)

const (
	// pageBytes is how much of a file is asked for at once, when all of it is read.
	pageBytes = 8 << 20
	// maxListBytes is a page that lists the files of 20,000 DAGs.
	maxListBytes = 32 << 20
)

// listedFile is as the history server, and then as a NodeManager, names a file.
var listedFile = regexp.MustCompile(`Log Type: ([\w.-]+)|>\s*([\w.-]+) : Total file length`)

// Absent reports whether an error says no more than that there is no such log.
func Absent(err error) bool { return errors.Is(err, errAbsent) }

// Files lists the names of the container's files.
func (f Folder) Files(ctx context.Context) ([]string, error) {
	page, err := f.Server.Page(ctx, f.Path, url.Values{"start": {"0"}, "end": {"0"}}, maxListBytes)
	if transport.Is(err, transport.NotFound) {
		return nil, errAbsent
	} else if err != nil {
		return nil, err
	}
	var names []string
	for _, match := range listedFile.FindAllSubmatch(page, -1) {
		names = append(names, string(match[1])+string(match[2]))
	}
	if names == nil {
		return nil, whyEmpty(page)
	}
	return names, nil
}

// Pages reads a file from an offset to its present end.
type Pages struct {
	// Offset is where the next page starts. Each ends with a whole line, unless it has no line's end at all.
	Offset int64

	ask   func(offset int64) (string, error)
	text  string
	ended bool
}

// Open asks for nothing until the first Read.
func (f Folder) Open(ctx context.Context, file string, offset int64) *Pages {
	return &Pages{
		Offset: offset,
		ask:    func(offset int64) (string, error) { return f.part(ctx, file, offset, pageBytes) },
	}
}

func (p *Pages) Read(buffer []byte) (int, error) {
	if p.text == "" {
		if err := p.turn(); err != nil {
			return 0, err
		}
	}
	n := copy(buffer, p.text)
	p.text = p.text[n:]
	return n, nil
}

func (p *Pages) turn() error {
	if p.ended {
		return io.EOF
	}
	if p.Offset > textfile.MaxBytes {
		return textfile.ErrTooLarge
	}
	text, err := p.ask(p.Offset)
	if Absent(err) && p.Offset > 0 {
		return io.EOF
	} else if err != nil {
		return err
	}

	p.ended = len(text) < pageBytes/2
	if end := strings.LastIndexByte(text, '\n'); end >= 0 {
		text = text[:end+1]
	}
	p.text, p.Offset = text, p.Offset+int64(len(text))
	return nil
}
