package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"time"
)

type file struct {
	name string
	mode fs.FileMode
	data []byte
}

// fileTime is fixed, so that one commit always gives the same checksums.
var fileTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func writeZip(w io.Writer, folder string, files []file) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		header := &zip.FileHeader{Name: folder + "/" + f.name, Method: zip.Deflate, Modified: fileTime}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(f.data)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func writeTarGz(w io.Writer, folder string, files []file) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		err := archive.WriteHeader(&tar.Header{Name: folder + "/" + f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: fileTime})
		if err == nil {
			_, err = archive.Write(f.data)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}
