package main

import (
	"errors"
	"os"
	"path/filepath"

	"diag/job"
)

// saveBundle replaces only a bundle, and only by a whole one, so that a slip cannot cost the evidence.
func saveBundle(path string, evidence *job.Job) error {
	if old, err := os.Open(path); err == nil {
		info, _ := old.Stat()
		_, err = job.ReadBundle(old)
		if _ = old.Close(); errors.Is(err, job.ErrNotBundle) && (info.Size() > 0 || !info.Mode().IsRegular()) {
			return errors.New("it exists and is not a bundle; choose another name")
		}
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".diag-*")
	if err != nil {
		return errors.Unwrap(err)
	}
	defer os.Remove(file.Name())
	if err := errors.Join(job.WriteBundle(file, evidence), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
