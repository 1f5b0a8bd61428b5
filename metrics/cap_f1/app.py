from cinetechbench_hf import serve_widget

if __name__ == "__main__":
    serve_widget("cap_f1")
