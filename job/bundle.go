package job

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

const (
	bundleFormat  = "diag-bundle"
	bundleVersion = 2
	// maxBundleBytes is the unpacked size of about a million attempts.
	maxBundleBytes = 1 << 30
)

// ErrNotBundle is returned for data that is something other than a bundle.
var ErrNotBundle = errors.New("not a diag bundle")

type bundleHeader struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type bundleV1 struct {
	bundleHeader
	Job jobV1 `json:"job"`
}

// WriteBundle saves the job as gzipped JSON. It masks nothing: that is the caller's duty.
func WriteBundle(w io.Writer, j *Job) error {
	packed := gzip.NewWriter(w)
	bundle := bundleV1{bundleHeader{bundleFormat, leastVersion(j)}, toV1(j)}
	err := json.MarshalEncode(jsontext.NewEncoder(packed, jsonv1.DefaultOptionsV1()), bundle)
	return errors.Join(err, packed.Close())
}

// leastVersion lets older releases go on reading the bundles that they can.
func leastVersion(j *Job) int {
	readsMoreThanParentsSay := func(s Stage) bool {
		return s.Broadcasts != nil || s.Input() != (&Stage{Parents: s.Parents}).Input()
	}
	if j.Jobs != nil || j.Excerpt || j.Console != nil || slices.ContainsFunc(j.Stages, readsMoreThanParentsSay) {
		return 2
	}
	if j.Engine != MapReduce && j.Stages != nil {
		return 2
	}
	for _, log := range j.Logs {
		if log.Stderr != "" || log.Stdout != "" || log.ContainerWaitMS != 0 {
			return 2
		}
	}
	return 1
}

// ReadBundle loads a bundle that this or an earlier release wrote.
func ReadBundle(r io.Reader) (*Job, error) {
	unpacked, err := gzip.NewReader(r)
	if err != nil {
		return nil, ErrNotBundle
	}

	// The header comes first, so other gzip files are refused before they are unpacked.
	start := []byte(`{"format":"` + bundleFormat + `"`)
	data := bytes.NewBuffer(nil)
	_, err = io.CopyN(data, unpacked, int64(len(start)))
	if errors.Is(err, io.EOF) || !bytes.HasPrefix(start, data.Bytes()) {
		return nil, ErrNotBundle
	}

	if _, err := io.Copy(data, io.LimitReader(unpacked, maxBundleBytes)); err != nil {
		return nil, fmt.Errorf("the bundle is cut off or damaged; copy it again: %w", err)
	}
	if data.Len() > maxBundleBytes {
		return nil, fmt.Errorf("the bundle unpacks to more than the limit of %d MB", maxBundleBytes>>20)
	}

	var bundle bundleV1
	err = jsonv1.Unmarshal(data.Bytes(), &bundle)
	switch {
	case bundle.Version > bundleVersion:
		return nil, fmt.Errorf("the bundle has format version %d and this diag reads up to %d; upgrade diag",
			bundle.Version, bundleVersion)
	case err != nil:
		return nil, fmt.Errorf("the bundle is damaged; save it again: %w", err)
	}
	return bundle.Job.model(), nil
}
