from cinetechbench_hf import serve_space

if __name__ == "__main__":
    serve_space()
